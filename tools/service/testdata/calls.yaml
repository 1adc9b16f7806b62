update_service_status complete: {step: true, after: [review_evidence until READY], with: {product_id: $product_id, service: API Security Testing, status: complete}}
update_service_status: {after: [review_evidence until READY], with: {product_id: $product_id, service: API Security Testing, status: running}}
update_service_status failed: {step: true, after: [create_assessment], with: {product_id: $product_id, service: API Security Testing, status: failed}}
hand_back_service: {after: [update_service_status failed], as: bob, with: {product_id: $product_id, service: API Security Testing, reason: Fixed}}
