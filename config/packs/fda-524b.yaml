# An evidence checklist for a premarket submission for a cyber device, under 21 U.S.C. 360n-2.
notice: >
  The FDA section 524B rules are an evidence checklist, not legal advice or a forecast of what the FDA will accept.
  They were written from reproductions and vendors' guides, not from fda.gov, so check them against the law and the guidance.

questions:
  - field: fda_cyber_device
    text: Is it a cyber device under FDA section 524B (has software, can connect to the internet, open to cyber threats)?

evidence_rules:
  - id: FDA-524B-B1
    description: Section 524B asks for a plan for postmarket vulnerabilities
    condition: {field: fda_cyber_device, equals: 1}
    evidence: [fda_postmarket_plan]
    citation: FD&C Act section 524B(b)(1)
    basis: law

  - id: FDA-524B-B2
    description: Section 524B asks for secure processes and patches
    condition: {field: fda_cyber_device, equals: 1}
    evidence: [fda_security_processes]
    citation: FD&C Act section 524B(b)(2)
    basis: law

  - id: FDA-524B-B3
    description: Section 524B asks for an SBOM of commercial, open-source and off-the-shelf parts
    condition: {field: fda_cyber_device, equals: 1}
    evidence: [sbom]
    citation: FD&C Act section 524B(b)(3)
    basis: law

  - id: FDA-GUIDE-RISK
    description: The FDA recommends security risk management
    condition: {field: fda_cyber_device, equals: 1}
    evidence: [fda_risk_report, threat_model, fda_risk_assessment]
    citation: FDA premarket cybersecurity guidance, V, V.A.1 and V.A.2
    basis: guidance

  - id: FDA-GUIDE-PARTS
    description: The FDA recommends an account of components and anomalies
    condition: {field: fda_cyber_device, equals: 1}
    evidence: [fda_component_status, fda_anomalies]
    citation: FDA premarket cybersecurity guidance, V.A.4 and V.A.5
    basis: guidance

  - id: FDA-GUIDE-DESIGN
    description: The FDA recommends security controls and architecture views
    condition: {field: fda_cyber_device, equals: 1}
    evidence: [fda_security_controls, architecture_diagram]
    citation: FDA premarket cybersecurity guidance, V.B
    basis: guidance

  - id: FDA-GUIDE-TESTS
    description: The FDA recommends security testing
    condition: {field: fda_cyber_device, equals: 1}
    services: [Security Requirements Testing, Threat Mitigation Testing, Vulnerability Testing, Penetration Testing]
    citation: FDA premarket cybersecurity guidance, V.C
    basis: guidance

  - id: FDA-GUIDE-LABEL
    description: The FDA recommends labelling and a management plan
    condition: {field: fda_cyber_device, equals: 1}
    evidence: [fda_labelling, fda_management_plan]
    citation: FDA premarket cybersecurity guidance, VI
    basis: guidance

evidence_types:
  - name: fda_postmarket_plan
    title: Postmarket vulnerability plan
    how: Say how vulnerabilities are watched for and dealt with, including coordinated disclosure.
  - name: fda_security_processes
    title: Security and patching processes
    how: Describe what gives reasonable assurance of security, and both regular and out-of-cycle patches.
  - name: fda_risk_report
    title: Security risk management report
    how: Sum up the security risks and how they are managed.
  - name: fda_risk_assessment
    title: Cybersecurity risk assessment
    how: Assess each risk that the threat model finds.
  - name: fda_component_status
    title: Component support and vulnerabilities
    how: Give the support status and the known vulnerabilities of each component.
  - name: fda_anomalies
    title: Unresolved anomalies
    how: List them, with what each means for security.
  - name: fda_security_controls
    title: Security controls
    how: Describe the controls that the design relies on.
  - name: fda_labelling
    title: Cybersecurity labelling
    how: Give what users are told about running the device securely.
  - name: fda_management_plan
    title: Cybersecurity management plan
    how: Say who keeps the device secure once it is on the market, and how.

tests:
  - name: whether it is a cyber device is asked, never inferred
    answers: {has_embedded_firmware: 1, has_internet_connectivity: 1}
    expect: {ready: 0, unanswered: [fda_cyber_device]}
  - name: nothing is asked of any other product
    answers: {fda_cyber_device: 0}
    expect: {evidence: [], services: []}
  - name: guidance can be waived
    answers: {fda_cyber_device: 1}
    accepted: [fda_postmarket_plan, fda_security_processes, sbom]
    waived: [fda_risk_report, threat_model, fda_risk_assessment, fda_component_status, fda_anomalies,
      fda_security_controls, architecture_diagram, fda_labelling, fda_management_plan]
    expect: {ready: 1, sign_off: 0, requires: [Penetration Testing]}
  - name: law cannot be
    answers: {fda_cyber_device: 1}
    accepted: [fda_postmarket_plan, fda_security_processes]
    waived: [sbom, fda_risk_report, threat_model, fda_risk_assessment, fda_component_status, fda_anomalies,
      fda_security_controls, architecture_diagram, fda_labelling, fda_management_plan]
    expect: {ready: 0}
