"""The message types in bags, known without a ROS installation."""

from functools import cache

from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from egomas_ros.messages import IMAGE_TYPES, PACKET_TYPES

IMAGE, COMPRESSED_IMAGE = IMAGE_TYPES
OBSERVATION = "egomas_ros/msg/Observation"
STRING = "std_msgs/msg/String"
TF_TYPES = ("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage")  # The second is from early ROS 1.

# The keys of our bags' custom_data.
FORMAT_KEY = "egomas_format"
AGENT_KEY = "egomas_agent"
ZONE_KEY = "egomas_time_zone"
FIRST_DAY_KEY = "egomas_first_day"
FORMAT = 1

# msg/ is not installed where ROS is not. A test keeps this the same as msg/Observation.msg.
OBSERVATION_DEFINITION = """\
string CAPTION=caption
string SPEECH=speech
string NOTE=note
string SUMMARY=summary
string LOOK=look
string id
uint32 revision
string agent
string kind
builtin_interfaces/Time start
builtin_interfaces/Time end
string text
string speaker
string place
string camera
geometry_msgs/PoseStamped[<=1] pose
string run_id
string frame
string model
uint8[] thumbnail
diagnostic_msgs/KeyValue[] extra
"""


@cache
def typestore() -> Typestore:
    """Give ROS 2's standard types, those of video, and our `Observation`."""
    store = get_typestore(Stores.ROS2_HUMBLE)
    store.register(get_types_from_msg(OBSERVATION_DEFINITION, OBSERVATION))
    store.register(get_types_from_msg("geometry_msgs/TransformStamped[] transforms", TF_TYPES[1]))
    for name, fields in PACKET_TYPES.items():
        store.register(get_types_from_msg(fields.replace(",", "\n"), name))
    return store
