search_controls: {with: {query: encryption of data and keys}}
# The benchmark's policy makes SAST evidence of this control.
get_control: {with: {control_id: AU-2}}
list_controls: {}
list_gaps: {}
update_control: {with: {control_id: AU-2, owner: Team $n}}
import_controls: {with: {path: $path}, file: {controls.csv: "id,title\nNEW-$n,Doors\n"}}
