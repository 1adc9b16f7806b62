get_evidence_status: {with: {assessment_id: $open}}
check_evidence: {with: {product_id: $with_sbom, evidence_type: sbom}}
place_evidence: {with: {clues: the threat model of $name}, as: bob}
place_evidence for a reviewer: {with: {clues: the threat model of $name}}
get_evidence_file: {after: [submit_evidence SBOM], with: {evidence_id: $EVD}}
submit_evidence: {after: [save_product], as: bob, with: {product_id: $product_id, evidence_type: architecture_diagram, url: "https://wiki.example.com/$n"}}
submit_evidence SBOM:
  after: [save_product]
  as: bob
  with: {product_id: $product_id, evidence_type: sbom, file_id: $file_id}
  file: {bom.json: $sbom}
  command: [sbom, add, $product_id, $path]
  route: POST /v1/products/$product_id/evidence?type=sbom
submit_evidence credentials: {step: true, as: bob, with: {product_id: $product_id, evidence_type: test_credentials, url: "https://vault.example.com/$n"}}
retract_evidence: {after: [submit_evidence], with: {evidence_id: $EVD}, as: bob}
review_evidence: {after: [submit_evidence], with: {evidence_id: $EVD, decision: accept}}
review_evidence until READY: {step: true, after: [review_evidence, submit_evidence credentials], with: {evidence_id: $EVD, decision: accept}}
review_evidence SBOM: {after: [submit_evidence SBOM], with: {evidence_id: $EVD, decision: accept}}
carry_evidence: {after: [sign_off_assessment, save_product next version], with: {product_id: $product_id}, as: bob}
accept_carried_evidence: {after: [carry_evidence], with: {assessment_id: $product_id}}
