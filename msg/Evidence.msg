# An observation that an answer rests on. Times are ISO 8601, in the team's time zone.

string id
string agent
string start
string end
string text                          # Clipped around the words that matter.
string place
string kind
string speaker
string camera
string frame                         # Names the frame on the robot. Empty if none is kept.
float32 score
string[] matched                     # The words of `text` that matched the question.
geometry_msgs/PoseStamped[<=1] pose  # Empty if unknown.
diagnostic_msgs/KeyValue[] extra     # `marks`: the things meant, as JSON, each with a label and a box.
