list_comments: {with: {product_id: $open}}
add_comment: {after: [create_assessment], with: {product_id: $product_id, text: "Which region does it run in?"}}
close_question: {after: [add_comment], with: {product_id: $product_id, question_id: $CMT}}
get_comment_audience: {after: [add_comment], with: {comment_id: $CMT}}
get_comment_message: {after: [add_comment], with: {comment_id: $CMT}, as: bob}
