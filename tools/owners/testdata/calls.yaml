add_owner: {after: [create_assessment], with: {product_id: $product_id, person: mo@example.com}}
request_ownership: {after: [save_product], with: {product_id: $product_id}, as: newcomer$n}
list_owner_requests: {}
get_owner_request: {after: [request_ownership], with: {request_id: $OWN}}
decide_owner_request: {after: [request_ownership], with: {request_id: $OWN, decision: grant}}
