# What a person did to a record, and when. Times are ISO 8601, in the team's time zone.

string WRONG=wrong
string REWRITTEN=rewritten
string UNDONE=undone     # The original stands again.

string id
string state             # One of the constants above.
string changed
string text              # What it says now: nothing if it is wrong.
string original
string agent
string start
string end
string place
string kind
string speaker
diagnostic_msgs/KeyValue[] extra
