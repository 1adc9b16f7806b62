request_waiver: {after: [create_assessment], as: bob, with: {product_id: $product_id, requirement: architecture_diagram, reason: Later, expires: $next_week}}
decide_waiver: {after: [request_waiver], with: {waiver_id: $WVR, decision: grant}}
