# A standing question. An empty list rules nothing out.

string id
string text
string understood_as
string[] places
string[] agents
string[] hours
string[] look_for        # The things that robots are asked to find for it.
string created           # ISO 8601.
diagnostic_msgs/KeyValue[] extra
