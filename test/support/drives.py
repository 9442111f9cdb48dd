"""Bags of a robot that drives along x at a metre a second, and sees another view each metre."""

import numpy as np
from rosbags import rosbag2
from support.recorded import ColourModels
from support.rig import at, elsewhere

from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.messages import ESTIMATE, ODOMETRY, header_message, rosbags_maker
from egomas_ros.recordings.bags.types import IMAGE, STRING, TF_TYPES, typestore
from egomas_ros.recordings.choices import Choices
from egomas_ros.recordings.ingesting import ingest
from egomas_ros.settings.team import Team

LENGTH = 20
make = rosbags_maker(typestore())


def view(second):
    return elsewhere(int(second))


def second_of(pixels):
    """Tell which view a picture shows, even after compression."""
    errors = [np.abs(view(n).astype(int) - pixels).mean() for n in range(LENGTH)]
    return int(np.argmin(errors))


class ViewModels(ColourModels):
    """Its captioner names the view, and `shown` has each that it was given."""

    def __init__(self):
        super().__init__()
        self.shown = []

    def caption(self, images, *, prompt, max_tokens, full_size=False):
        self.shown += map(second_of, images)
        return [f"View {second_of(image)}." for image in images]


def geometry(name, **values):
    return make(f"geometry_msgs/msg/{name}", **values)


def turn(z=0.0, w=1.0):
    return geometry("Quaternion", x=0.0, y=0.0, z=z, w=w)


def camera(topic="/rover/camera/image_raw", shows=view):
    size = {"height": 72, "width": 96, "encoding": "rgb8", "is_bigendian": 0, "step": 288}
    for t in np.arange(0, LENGTH, 0.25):
        header = header_message(make, at(t), "camera")
        yield topic, t, make(IMAGE, header=header, data=shows(t).tobytes(), **size)


def poses(topic="/rover/amcl_pose", frame="map", until=LENGTH):
    still = geometry("Vector3", x=0.0, y=0.0, z=0.0)
    twist = geometry("Twist", linear=still, angular=still)
    for t in np.arange(0, until + 0.1, 0.1):
        pose = geometry("Pose", position=geometry("Point", x=t, y=1.0, z=0.0), orientation=turn())
        fields = {
            "header": header_message(make, at(t), frame),
            "pose": geometry("PoseWithCovariance", pose=pose, covariance=np.zeros(36)),
        }
        if "odom" in topic:
            moving = geometry("TwistWithCovariance", twist=twist, covariance=np.zeros(36))
            yield topic, t, make(ODOMETRY, child_frame_id="base_link", twist=moving, **fields)
        else:
            yield topic, t, make(ESTIMATE, **fields)


def transform(t, parent, child, x, y, rotation=None, topic="/tf"):
    shift = geometry("Vector3", x=float(x), y=float(y), z=0.0)
    stamped = geometry(
        "TransformStamped",
        header=header_message(make, at(t), parent),
        child_frame_id=child,
        transform=geometry("Transform", translation=shift, rotation=rotation or turn()),
    )
    return topic, t, make(TF_TYPES[0], transforms=[stamped])


def tf():
    """The same drive. The odometry frame is turned a quarter, and corrected every five seconds."""
    yield transform(0, "base_footprint", "base_link", 0.5, 0, topic="/tf_static")
    for t in range(0, LENGTH + 1, 5):
        yield transform(t, "/map", "odom", 3, 0.5, turn(0.5**0.5, 0.5**0.5))
    for t in np.arange(0, LENGTH + 0.1, 0.1):
        yield transform(t, "odom", "base_footprint", 0, 3 - t)
        yield transform(t, "base_link", "wheel", 0, 0.2)


def note(t, text, topic="/rover/notes"):
    return [(topic, t, make(STRING, data=text))]


def write_bag(path, *streams):
    with rosbag2.Writer(path, version=8) as writer:
        connections = {}
        for topic, t, message in sorted((m for s in streams for m in s), key=lambda m: m[1]):
            kind = message.__msgtype__
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=typestore())
            writer.write(connections[topic], at(t), typestore().serialize_cdr(message, kind))
    return path


def site_team(pose="", private=("bathroom",), **more):
    """The robot is in the bathroom for views 5 to 9, and then in the hall."""
    settings = {
        "time_zone": "UTC",
        "robots": [{"name": "rover", "pose": pose}],
        "areas": [
            {"name": "bathroom", "corners": [[4.9, 0], [9.9, 3]]},
            {"name": "shower", "corners": [[6, 0], [7, 2]]},
            {"name": "hall", "corners": [[9.9, 0], [30, 3]]},
        ],
        "privacy": {"areas": list(private)},
        "captioner": {"period": 1},
        "memory": {"events": "words"},
        "models": dict.fromkeys(("embed", "read", "judge", "check", "image_text")),
    }
    return Team(**settings | more)


def ingested(memory, path, team, **choices):
    """Give the report, what the memory then holds, and the views that the model was shown."""
    with MemoryWriter(memory, team, holder="a test") as writer:
        models = ViewModels()
        report = ingest([path], writer, team, choices=Choices(**choices), models=models)
        return report, list(writer.memory.observations()), models.shown
