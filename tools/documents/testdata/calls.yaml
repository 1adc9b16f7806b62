search_documents: {with: {query: token rotation and the trust boundary}}
search_documents for an owner: {with: {query: token rotation and the trust boundary}, as: bob}
list_documents: {}
list_documents of an owner: {as: bob}
read_document: {with: {name: token-guide.md}}
scan_document: {with: {name: token-guide.md}}
add_guide: {with: {file_id: $file_id}, file: {new-$n.md: "# Guide $n\n\nRotate the keys.\n"}, command: [documents, add, $path]}
edit_document: {after: [add_guide], with: {name: new-$n.md, old_text: the keys, new_text: every key}}
