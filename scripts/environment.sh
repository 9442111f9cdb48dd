# shellcheck shell=bash
# Sourced by scripts/demo and scripts/test: makes a virtual environment, installs, and enters it.
# PYTHON chooses the interpreter, and EGOMAS_VENV the folder.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
python=${PYTHON:-python3}
# Beside a sourced ROS it holds other things, so it has another name.
venv=${EGOMAS_VENV:-$root/.venv${ROS_DISTRO:+-$ROS_DISTRO}}

say() { echo "egomas: $*" >&2; }
fail() { say "$*"; exit 1; }
has() { command -v "$1" >/dev/null; }
python_says() { "$python" -c "import ctypes, os, sys, sysconfig; $1" 2>/dev/null; }

builds_interfaces() {
  [[ -n ${ROS_DISTRO:-} || ($(uname -sm) == "Linux x86_64" && ${EGOMAS_INSTALL:-} != pure) ]]
}

check_system() {
  python_says 'sys.exit(sys.version_info < (3, 10))' ||
    fail "Python 3.10 or later is needed. Install it, or name it: PYTHON=python3.12 $0"
  local missing=""
  python_says 'import ensurepip' || missing+=" python3-venv"
  if builds_interfaces; then
    has cc && has c++ || missing+=" build-essential"
    python_says 'os.stat(sysconfig.get_path("include") + "/Python.h")' || missing+=" python3-dev"
  fi
  if [[ $(uname) == Linux ]]; then # OpenCV links to these.
    python_says 'ctypes.CDLL("libGL.so.1")' || missing+=" libgl1"
    python_says 'ctypes.CDLL("libglib-2.0.so.0")' || missing+=" libglib2.0-0"
    python_says 'ctypes.CDLL("libxcb.so.1")' || missing+=" libxcb1"
  fi
  if [[ -n ${ROS_DISTRO:-} ]]; then
    python_says 'import colcon_ros' || missing+=" python3-colcon-common-extensions"
  fi
  [[ -z $missing ]] ||
    fail "system packages are missing. On Debian or Ubuntu: sudo apt install$missing"
}

enter_venv() {
  if [[ ! -x $venv/bin/pip ]]; then
    local shared=""
    # ROS's build tools and NVIDIA's torch are among the system's packages.
    if [[ -n ${ROS_DISTRO:-} || -e /etc/nv_tegra_release ]]; then shared=--system-site-packages; fi
    "$python" -m venv $shared "$venv"
    # Ubuntu 22.04's pip lets the system's old setuptools into the build.
    "$venv/bin/python" -m pip install --quiet "pip>=23.1"
  fi
  touch "$venv/COLCON_IGNORE" # Or colcon takes what is installed there for packages to build.
  # shellcheck source=/dev/null
  source "$venv/bin/activate"
  # Inherited from another environment, this stops the ROS wheels from finding their libraries.
  unset _ROS_WHEELS_BOOTSTRAP_COMPLETE
}

# On Linux, PyPI's torch brings several GB of CUDA libraries, which are no use without a GPU.
install_cpu_torch() {
  if [[ $(uname) != Linux || -e /etc/nv_tegra_release ]] || nvidia-smi -L >/dev/null 2>&1 ||
    python -m pip show --quiet torch 2>/dev/null; then
    return
  fi
  say "no NVIDIA GPU found: installing torch for the CPU"
  local build="torch==2.13.0+cpu"
  python -m pip install --quiet "$build" 2>/dev/null ||
    python -m pip install --quiet --no-deps --retries 1 --timeout 15 \
      --index-url https://download.pytorch.org/whl/cpu "$build" ||
    say "that build is out of reach: taking PyPI's, which is much larger"
}

fingerprint() {
  (cd "$root" && pwd && cat setup.py pyproject.toml requirements.txt package.xml CMakeLists.txt \
    msg/* srv/* action/* launch/*.py config/*.yaml) | cksum
}

# Installs the package with the extras named, like `test,lint`, unless that has been done.
install_package() {
  local target=$root${1:+[$1]} wanted
  wanted="$(fingerprint) ${1:-}"
  if ! grep -qsF "$wanted" "$venv/egomas-installed"; then
    say "installing into $venv; this takes a few minutes"
    install_cpu_torch
    if [[ -n ${ROS_DISTRO:-} ]]; then
      EGOMAS_INSTALL=dependencies python -m pip install --quiet "$target"
    else
      python -m pip install --quiet --editable "$target"
    fi
    echo "$wanted" >"$venv/egomas-installed"
  fi
}

build_with_colcon() {
  python -m colcon --log-base "$venv/colcon/log" build --paths "$root" --symlink-install \
    --build-base "$venv/colcon/build" --install-base "$venv/colcon/install"
  # shellcheck source=/dev/null
  source "$venv/colcon/install/local_setup.bash"
}

set_up() {
  check_system
  enter_venv
  install_package "${1:-}" >&2
  if [[ -n ${ROS_DISTRO:-} ]]; then build_with_colcon >&2; fi
}
