list_live_versions: {with: {product_id: $signed}}
get_patch_release: {after: [sign_off_assessment], with: {product_id: $product_id, version: 1.0.1}}
approve_patch_release: {after: [sign_off_assessment], with: {product_id: $product_id, version: 1.0.1}}
end_version: {after: [sign_off_assessment], with: {product_id: $product_id, version: "1.0"}}
retire_scan_scope: {after: [add_results of a scope, sign_off_assessment, create_assessment of the next version], with: {product_id: $product_id, service: SAST, scope: web, reason: It is gone}}
note_risks: {with: {product_ids: [$signed]}}
warn_of_deadlines: {with: {product_ids: [$signed]}}
