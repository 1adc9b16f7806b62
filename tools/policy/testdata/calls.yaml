explain_policy: {}
preview_requirements: {with: {product_id: $open, add: firmware}}
get_kept_policy: {with: {digest: $policy}}
diff_policy: {with: {file_id: $file_id}, file: {next.yaml: $next_policy}, command: [policy, diff, extended]}
adopt_policy: {}
