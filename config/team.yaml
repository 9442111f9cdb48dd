# The sample team: three simulated robots that look at built-in photographs.
#
#   ros2 launch egomas_ros team.launch.py        or:  egomas up
#
# For your own team, copy this file, change the robots, and start it with team:=FILE
# (or egomas up FILE). Every key may be left out. Relative paths start at this file's folder.

robots:
  - name: scout
    source: sample:cat
  - name: fitter
    source: sample:workshop
  - name: lookout
    source: sample:launch

  ## A real robot takes a name and the topic of its camera, raw or compressed.
  # - name: rover
  #   camera: /rover/camera/image_raw
  #   cameras: {rear: /rover/rear/image_raw}    # Further cameras.
  #   pose: /rover/amcl_pose                    # Or odometry, or tf:map:base_link.
  #   microphone: default                       # An ALSA device. Off unless it is given.

  ## With no camera driver, `source` is a video file, a webcam's number or device, or a URL.
  # - name: doorway
  #   source: videos/doorway.mp4

## Named areas turn poses into places: two corners of a box, or a polygon, in metres.
# areas:
#   - name: kitchen
#     corners: [[0, 0], [4, 3]]
#   - name: bathroom
#     corners: [[4, 0], [6, 0], [6, 3], [4, 2]]

## Where and when nothing is recorded.
# privacy:
#   areas: [bathroom]
#   hours: ["22:00-06:00"]

## Default models and captioner settings: cpu, jetson or server.
# profile: cpu

## Puts every node and name under /ward_a, so that teams can share a ROS domain.
# namespace: ward_a

## Changes ROS names in every node. Give them in full.
# remap:
#   /diagnostics: /ward_a/diagnostics

## How times are read and written. Default: the memory's zone, at first this machine's.
# time_zone: Europe/Paris

## The date that "day 1" means.
# first_day: 2026-03-10

## Where the memory and the robots' outboxes are kept.
# data_dir: ~/.local/share/egomas

## Things to find beyond the everyday ones.
# look_for: [pallet, fire extinguisher]

## Stages to turn off: things, tracks, vocabulary, writing or acts.
# perception:
#   writing: false

# captioner:
#   period: 10                    # Seconds between keyframes while the view keeps changing.

# memory:
#   window: 600                   # Seconds of sensor time merged into events at once.
#   grace: 120                    # Seconds that a window waits for a robot that is behind.
#   keep_days: 90                 # Older observations are removed. Default: none are.

# console:
#   port: 8420                    # The web page, at http://localhost:8420.

# answering:
#   method: timeline
#   time_limit: 60                # Seconds.

models:
  ## Remove this line for your own team: a language model (6 GB) then reads freely worded questions.
  plan: null
  # caption:
  #   name: HuggingFaceTB/SmolVLM-500M-Instruct
  # generate:                     # Optional. It writes the events and reads the evidence.
  #   name: Qwen/Qwen3-VL-8B-Instruct
  #   url: http://localhost:8000/v1
