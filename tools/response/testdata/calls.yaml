get_response: {with: {id: $flaw}}
get_response for an owner: {after: [tell_owners], with: {id: $flaw}, as: bob}
tell_owners: {after: [review_evidence SBOM], with: {id: $flaw, due: $next_week, products: all}}
set_fix_date: {after: [tell_owners], with: {id: $flaw, product_id: $product_id, due: $next_month}}
answer_fix_request: {after: [tell_owners], with: {id: $flaw, product_id: $product_id, answer: fixing}, as: bob}
get_fix_request: {after: [tell_owners], with: {id: $flaw, round: $round}, as: bob}
close_response: {after: [tell_owners], with: {id: $flaw}}
export_vex: {after: [triage_vulnerability], with: {product_id: $product_id}}
