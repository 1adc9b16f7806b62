check_assessment_readiness: {with: {product_id: $open}, route: GET /v1/products/$open/readiness}
check_assessment_readiness with an SBOM: {with: {product_id: $with_sbom}}
get_assessment_status: {with: {assessment_id: $open}}
get_blockers: {with: {assessment_id: $open}}
get_assessment: {with: {assessment_id: $open}}
list_assessments: {}
list_assessments waiting: {with: {waiting_on: security}}
create_assessment: {after: [save_product], with: {product_id: $product_id}}
update_assessment_status: {after: [create_assessment], with: {assessment_id: $ASM, status: scoping}}
create_assessment of the next version: {step: true, after: [save_product next version], with: {product_id: $product_id}}
