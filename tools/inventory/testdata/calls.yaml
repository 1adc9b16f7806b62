retire_product: {after: [create_assessment], with: {product_id: $product_id, reason: Shut down}}
restore_product: {after: [retire_product], with: {product_id: $product_id}}
preview_merge: {with: {product_id: $unassessed, into: $open}}
merge_products: {after: [save_product], with: {from: $unassessed, into: $product_id}}
