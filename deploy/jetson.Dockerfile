# One robot's captioner on a Jetson. docs/install.md says how to build and run it.
# The defaults are JetPack 6's.
ARG BASE=nvcr.io/nvidia/l4t-jetpack:r36.4.0
FROM ${BASE}
ARG ROS_DISTRO=humble
# Empty for a base image that has torch already.
ARG TORCH_INDEX=https://pypi.jetson-ai-lab.io/jp6/cu126
# The versions to take from that index.
ARG PINS=deploy/jetpack6.txt

SHELL ["/bin/bash", "-o", "pipefail", "-c"]
ARG DEBIAN_FRONTEND=noninteractive

RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates curl \
    && curl -fsSL -o /usr/share/keyrings/ros.gpg \
       https://raw.githubusercontent.com/ros/rosdistro/master/ros.key \
    && . /etc/os-release \
    && echo "deb [signed-by=/usr/share/keyrings/ros.gpg] http://packages.ros.org/ros2/ubuntu" \
       "$UBUNTU_CODENAME main" >/etc/apt/sources.list.d/ros2.list \
    && apt-get update && apt-get install -y --no-install-recommends \
       build-essential libasound2-data libgl1 libglib2.0-0 libopenblas0 libxcb1 \
       python3-colcon-common-extensions python3-dev python3-venv "ros-${ROS_DISTRO}-ros-base" \
    && rm -rf /var/lib/apt/lists/*

# torch comes first, from that index alone, so that nothing later brings PyPI's.
COPY ${PINS} /opt/egomas/pins.txt
WORKDIR /opt/egomas
RUN python3 -m venv --system-site-packages venv && touch venv/COLCON_IGNORE \
    && venv/bin/pip install --no-cache-dir --upgrade pip \
    && if [[ -n $TORCH_INDEX ]]; then \
       venv/bin/pip install --no-cache-dir --no-deps --index-url "$TORCH_INDEX" -r pins.txt; \
       else : >pins.txt; fi

COPY . /opt/egomas/src/egomas_ros
RUN source "/opt/ros/${ROS_DISTRO}/setup.bash" \
    && colcon build --base-paths src --cmake-args -DBUILD_TESTING=OFF \
    && PIP_CONSTRAINT="" venv/bin/pip install --no-cache-dir -c pins.txt \
       ./src/egomas_ros accelerate bitsandbytes torchvision \
    && rm -rf build log

# A build that does not import fails here, and not on the robot. No GPU is needed for this.
RUN venv/bin/python -c "import torch, torchvision, bitsandbytes, accelerate; \
assert torch.version.cuda, 'this torch is built without CUDA'"

# The outbox, the frames and the models must outlast the container.
ENV XDG_DATA_HOME=/data HF_HOME=/data/models
VOLUME /data
STOPSIGNAL SIGINT
ENTRYPOINT ["/bin/bash", "-c", \
  "source install/setup.bash && source venv/bin/activate && exec egomas \"$@\"", "egomas"]
CMD ["--help"]
