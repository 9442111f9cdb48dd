# One incident that a watch has caught. It is no safety alarm. Times are ISO 8601.
# It is published when it is raised, and under the same id when it is acknowledged or withdrawn.

string id
string watch_id
string watch             # The watch's sentence.
string start
string end
string place
string[] agents
string text              # What the first record says of it.
Evidence[] evidence
string raised
bool late                # It was raised well after it was recorded, as from a backlog.
string acknowledged      # When. Empty: not yet.
bool withdrawn           # Since a correction, no record shows it.
diagnostic_msgs/KeyValue[] extra
