# One robot's captioner on a Jetson. docs/install.md says how to build and run it.
# The defaults are JetPack 6's.
ARG BASE=nvcr.io/nvidia/l4t-jetpack:r36.4.0
FROM ${BASE}
ARG ROS_DISTRO=humble
# Empty for a base image that has torch already.
ARG TORCH_INDEX=https://pypi.jetson-ai-lab.io/jp6/cu126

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
RUN python3 -m venv --system-site-packages /opt/egomas/venv \
    && /opt/egomas/venv/bin/pip install --no-cache-dir --upgrade pip \
    && if [[ -n $TORCH_INDEX ]]; then /opt/egomas/venv/bin/pip install --no-cache-dir --no-deps \
       --index-url "$TORCH_INDEX" torch torchvision bitsandbytes; fi

COPY . /opt/egomas/src/egomas_ros
WORKDIR /opt/egomas
RUN source "/opt/ros/${ROS_DISTRO}/setup.bash" \
    && colcon build --base-paths src --cmake-args -DBUILD_TESTING=OFF \
    && PIP_CONSTRAINT="" venv/bin/pip install --no-cache-dir ./src/egomas_ros accelerate bitsandbytes \
    && rm -rf build log

# The outbox, the frames and the models must outlast the container.
ENV XDG_DATA_HOME=/data HF_HOME=/data/models
VOLUME /data
STOPSIGNAL SIGINT
ENTRYPOINT ["/bin/bash", "-c", \
  "source install/setup.bash && source venv/bin/activate && exec egomas \"$@\"", "egomas"]
CMD ["--help"]
