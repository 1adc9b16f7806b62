verify_audit_log: {}
read_audit_log: {route: GET /v1/audit}
read_audit_log of a product: {with: {product_id: $open}}
read_audit_log of a person: {with: {person: alice@example.com}}
read_audit_log since today: {with: {since: $today}}
export_assessment: {with: {assessment_id: $signed}}
redact: {with: {reason: A name}, file: {secret: Pat Private $n}, command: [audit, redact, --reason, A name]}
redact evidence: {after: [submit_evidence], with: {reason: The wrong link, evidence_id: $EVD}}
