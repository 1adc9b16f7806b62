sign_off_assessment: {after: [update_service_status complete], with: {assessment_id: $product_id}}
revoke_sign_off: {after: [sign_off_assessment], with: {assessment_id: $product_id, reason: A mistake}}
