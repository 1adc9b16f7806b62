get_sbom_summary: {with: {product_id: $with_sbom}}
list_vulnerabilities: {with: {product_id: $with_sbom}}
find_component: {with: {name: $package}}
find_component of an owner: {with: {name: $package}, as: bob}
get_vulnerability: {with: {id: $flaw}}
scan_sbom: {with: {file_id: $file_id}, file: {bom.json: $sbom}, command: [sbom, scan, $path]}
triage_vulnerability: {after: [review_evidence SBOM], with: {product_id: $product_id, id: $flaw, decision: not_affected, reason: Never called}}
begin_sync: {with: {feeds: [feed$n]}}
finish_sync: {after: [begin_sync], with: {sync: $sync, feeds: []}}
rescan_sboms: {}
