suggest_answers: {with: {product_id: $with_sbom}}
place_intake: {with: {message: the design of $name}, as: bob}
suggest_from_file: {with: {file_id: $file_id}, file: {bom.json: $sbom}, command: [suggest, $path]}
dismiss_contradiction: {after: [review_evidence SBOM], with: {product_id: $product_id, field: has_third_party_components, reason: They are our own}}
read_clues: {after: [submit_evidence SBOM], with: {assessment_ids: [$ASM]}}
ask_about_contradictions: {}
