list_findings: {with: {product_id: $with_test_findings, state: all}}
list_findings of all: {}
list_findings of an owner: {as: bob}
get_finding: {after: [list_findings], with: {finding_id: $FND}}
place_results: {with: {clues: the SAST report of $name}, as: bob}
add_finding: {after: [create_assessment], with: {product_id: $product_id, service: DAST, title: Stored XSS, severity: high}}
report_fixed: {after: [add_finding], with: {finding_id: $FND}, as: bob}
decide_finding: {after: [add_finding], with: {finding_id: $FND, decision: fixed, reason: Retested}}
import_findings:
  after: [create_assessment]
  with: {product_id: $product_id, service: DAST, file_id: $file_id}
  file: {pentest.csv: "Title,Severity\nStored XSS,High\nOpen redirect,Low\n"}
  command: [findings, import, $product_id, DAST, $path]
add_results:
  after: [create_assessment]
  with: {product_id: $product_id, service: SAST, file_id: $file_id}
  file: {scan.sarif: $sarif}
  command: [results, add, $product_id, SAST, $path]
  route: POST /v1/products/$product_id/results?service=SAST
add_results of a scope: {step: true, after: [create_assessment], with: {product_id: $product_id, service: SAST, scope: web, file_id: $file_id}, file: {scan.sarif: $clean_sarif}}
