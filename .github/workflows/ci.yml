name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run

  colcon:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        distro: [humble, jazzy]
    container: ros:${{ matrix.distro }}-ros-base
    defaults:
      run:
        shell: bash
    env:
      DEBIAN_FRONTEND: noninteractive
    steps:
      - uses: actions/checkout@v4
        with:
          path: src/egomas_ros
      - name: Install the dependencies
        run: |
          source /opt/ros/${{ matrix.distro }}/setup.bash
          apt-get update
          apt-get install -y libgl1 libglib2.0-0 libxcb1 python3-venv
          rosdep update --rosdistro ${{ matrix.distro }}
          rosdep install --from-paths src --ignore-src -y
          python3 -m venv --system-site-packages .venv
          touch .venv/COLCON_IGNORE
          .venv/bin/pip install --upgrade pip
          .venv/bin/pip install --no-deps --index-url https://download.pytorch.org/whl/cpu torch
          .venv/bin/pip install "./src/egomas_ros[test]"
      - name: Build
        run: |
          source /opt/ros/${{ matrix.distro }}/setup.bash
          colcon build --base-paths src
      - name: Launch the sample team and ask it
        run: |
          source install/setup.bash
          source .venv/bin/activate
          src/egomas_ros/.ci/launch-check
      - name: Test the nodes and the launch files
        run: |
          source install/setup.bash
          source .venv/bin/activate
          cd src/egomas_ros
          python -m pytest -m "ros and not model" --timeout 600
