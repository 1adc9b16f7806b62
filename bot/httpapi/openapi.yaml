openapi: 3.0.3
info:
  title: prodsec
  version: "1"
  description: A request acts for the person whose token it has, within that token's scope. A product's token can only upload to that product and read its gate. No approval can be reached from here.
security:
  - token: []
paths:
  /v1/chat:
    post:
      operationId: chat
      summary: Answer one question
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [message]
              properties:
                message: {type: string, minLength: 1, maxLength: 32000}
                allow_edits:
                  type: boolean
                  default: false
                  description: Make the writes that the model asks for. It needs a write token. Without it they are only listed as pending, as a text for evidence always is.
      responses:
        "200":
          description: The answer, or a question back
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Answer"}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/BadToken"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "413":
          description: The message, or a document to rewrite, is too long (too_long)
          content: &failure
            application/json:
              schema: {$ref: "#/components/schemas/Failure"}
        "429": {$ref: "#/components/responses/Busy"}
        "500": {$ref: "#/components/responses/Fault"}
        "502":
          description: The question needs the model, which is off (model_off), missing or unfit (model_unfit), or gave no usable answer (failed)
          content: *failure
        "503":
          description: The question needs the model, and Ollama cannot be reached (model_unreachable)
          content: *failure
        "504":
          description: The question needs the model, which took too long (timed_out)
          content: *failure
  /v1/products/{id}/readiness:
    get:
      operationId: readiness
      summary: A product's verdict
      parameters:
        - $ref: "#/components/parameters/Product"
        - {name: version, in: query, schema: {type: string}, description: "The version that is being released. By default, the current one"}
        - name: require
          in: query
          description: Answer 409 unless the product has passed this gate. READY means that an assessment can begin, so a release needs sign_off. That asks for a version that is signed off and live, and that nothing blocks now.
          schema: {type: string, enum: [ready, sign_off]}
      responses:
        "200":
          description: The verdict, which may be NOT READY if nothing is required
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Readiness"}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/BadToken"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NoSuchProduct"}
        "409":
          description: The product has not passed the required gate (not_ready, not_signed_off), is retired or merged (retired), or an SBOM has yet to be matched with the advisories (matching). The body has the verdict too, unless there is no such version
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Failure"
                  - anyOf: [{$ref: "#/components/schemas/Readiness"}, {not: {required: [product_id]}}]
        "429": {$ref: "#/components/responses/Busy"}
        "500": {$ref: "#/components/responses/Fault"}
  /v1/products/{id}/results:
    post:
      operationId: uploadResults
      summary: Add a scanner's report to the product's findings
      parameters:
        - $ref: "#/components/parameters/Product"
        - {name: service, in: query, required: true, schema: {type: string}, description: "The testing that the scanner does, such as SAST"}
        - $ref: "#/components/parameters/Scope"
        - $ref: "#/components/parameters/Version"
        - {name: partial, in: query, schema: {type: boolean}, description: "Only some of the scope was scanned, so nothing is closed"}
      requestBody:
        required: true
        description: SARIF 2.1.0, plain or in gzip, of at most 200 MB. The content type is not looked at
        content: &file
          application/octet-stream:
            schema: {type: string, format: binary}
      responses:
        "200":
          description: What the report did to the findings of its service, tools and scope
          content:
            application/json:
              schema:
                type: object
                required: [product_id, version, service, new, fixed, reopened, unchanged, open, trusted, blockers]
                properties:
                  product_id: {type: string}
                  version: {type: string}
                  service: {type: string}
                  new: {type: integer}
                  fixed: {type: integer}
                  reopened: {type: integer}
                  unchanged: {type: integer}
                  open: {type: integer}
                  trusted: {type: boolean, description: Whether it was allowed to close findings}
                  unnamed: {type: boolean, description: "It names no version, so it closes none of a signed-off version's own findings"}
                  unscanned_scopes: {type: integer, description: How many of the last sign-off's scopes the service has yet to run for}
                  blockers: {type: array, items: {type: string}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/BadToken"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NoSuchProduct"}
        "409": {$ref: "#/components/responses/Closed"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/Busy"}
        "500": {$ref: "#/components/responses/Fault"}
  /v1/products/{id}/evidence:
    post:
      operationId: uploadEvidence
      summary: Submit a file as evidence
      parameters:
        - $ref: "#/components/parameters/Product"
        - {name: type, in: query, required: true, schema: {type: string}, description: "The evidence type, such as sbom"}
        - $ref: "#/components/parameters/Scope"
        - $ref: "#/components/parameters/Version"
        - {name: name, in: query, schema: {type: string, maxLength: 200}, description: "The file's name. By default, the type"}
        - {name: replaces, in: query, schema: {type: string}, description: "The id of your own submission that awaits review, if this is a better revision"}
      requestBody:
        required: true
        description: At most 25 MB, or 200 MB for an SBOM. The content type is not looked at
        content: *file
      responses:
        "200":
          description: What became of the file, and the version's verdict
          content:
            application/json:
              schema:
                type: object
                required: [evidence_id, review, changed, product_id, version, stage, blockers]
                properties:
                  evidence_id: {type: string}
                  review: {type: string, enum: [submitted, accepted, rejected, retired]}
                  changed: {type: boolean, description: False if the upload only repeats that evidence}
                  unnamed: {type: boolean, description: "It names no version, so a signed-off version's own SBOM still counts too"}
                  checks:
                    type: object
                    description: What a reviewer looks for in this type of evidence, by name. It quotes nothing
                    properties:
                      found: {type: array, items: {type: string}}
                      not_found: {type: array, items: {type: string}}
                      not_checked: {type: array, items: {type: string}}
                      unread: {type: string, description: "What could not be read, and why"}
                  misfit:
                    type: object
                    description: Given if an SBOM does not look like the product's
                    properties: {other_subject: {type: boolean}, other_version: {type: boolean}}
                  product_id: {type: string}
                  version: {type: string}
                  stage: {type: string}
                  blockers: {type: array, items: {type: string}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/BadToken"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NoSuchProduct"}
        "409": {$ref: "#/components/responses/Closed"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/Busy"}
        "500": {$ref: "#/components/responses/Fault"}
  /api/v1/bom:
    put:
      operationId: putBOM
      summary: Upload an SBOM as to Dependency-Track. The token gives the product
      security: &apiKey
        - apiKey: []
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/BOM"}
      responses: &uploaded
        "200":
          description: The SBOM is stored
          content:
            application/json:
              schema:
                type: object
                required: [token, projectUuid]
                properties: {token: {type: string}, projectUuid: {type: string}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/BadToken"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NoSuchProduct"}
        "409": {$ref: "#/components/responses/Closed"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/Busy"}
        "500": {$ref: "#/components/responses/Fault"}
    post:
      operationId: postBOM
      summary: The same, as a form
      security: *apiKey
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema: {$ref: "#/components/schemas/BOM"}
      responses: *uploaded
  /api/v1/bom/token/{token}:
    get:
      operationId: pollBOM
      summary: Whether an SBOM of the current version has yet to be matched with the advisories
      security: *apiKey
      parameters: &uploadToken
        - {name: token, in: path, required: true, schema: {type: string}, description: From the upload's answer}
      responses: &processing
        "200":
          description: The answer
          content:
            application/json:
              schema: {type: object, required: [processing], properties: {processing: {type: boolean}}}
        "401": {$ref: "#/components/responses/BadToken"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "429": {$ref: "#/components/responses/Busy"}
        "500": {$ref: "#/components/responses/Fault"}
  /api/v1/event/token/{token}:
    get:
      operationId: pollEvent
      summary: The same, under Dependency-Track's newer path
      security: *apiKey
      parameters: *uploadToken
      responses: *processing
  /api/v1/project/lookup:
    get:
      operationId: lookUpProject
      summary: The id of a scope, for a client that looks its project up. Every name is found
      security: *apiKey
      parameters:
        - {name: name, in: query, schema: {type: string}}
        - {name: version, in: query, schema: {type: string}}
      responses:
        "200":
          description: The project
          content:
            application/json:
              schema:
                type: object
                required: [uuid, name, version]
                properties: {uuid: {type: string}, name: {type: string}, version: {type: string}}
        "401": {$ref: "#/components/responses/BadToken"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "429": {$ref: "#/components/responses/Busy"}
        "500": {$ref: "#/components/responses/Fault"}
  /v1/audit:
    get:
      operationId: audit
      summary: A page of the audit log, oldest first, for admins
      parameters:
        - {name: since, in: query, schema: {type: string}, description: "The first day, as YYYY-MM-DD, or an RFC 3339 time"}
        - {name: until, in: query, schema: {type: string}, description: "The last day, or a time"}
        - {name: person, in: query, schema: {type: string}, description: "An e-mail address, a Slack id or an OS account"}
        - {name: product_id, in: query, schema: {type: string}}
        - {name: after, in: query, schema: {type: integer, minimum: 0}, description: Only records with a higher seq}
        - {name: through, in: query, schema: {type: integer, minimum: 0}, description: Only records up to this seq}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 5000, default: 5000}}
      responses:
        "200":
          description: The records
          content:
            application/json:
              schema:
                type: object
                required: [records]
                properties:
                  records: {type: array, items: {$ref: "#/components/schemas/AuditRecord"}}
                  next: {type: object, description: "The parameters for the next page, if there may be one"}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/BadToken"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NoSuchProduct"}
        "429": {$ref: "#/components/responses/Busy"}
        "500": {$ref: "#/components/responses/Fault"}
  /mcp:
    post:
      operationId: mcp
      summary: MCP over streamable HTTP, with no sessions. A read token is offered only the tools that read
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, description: A JSON-RPC message}
      responses:
        "200": {description: A JSON-RPC reply}
        "202": {description: A notification was taken}
        "400": {description: It is not a message of MCP's}
        "401": {$ref: "#/components/responses/BadToken"}
        "403": {description: "The origin, the host or the person is refused"}
        "413": {description: The body is over 4 MiB}
        "429": {$ref: "#/components/responses/Busy"}
  /healthz:
    get:
      operationId: healthz
      summary: Whether the process is alive
      security: []
      responses:
        "200": {$ref: "#/components/responses/Healthy"}
  /readyz:
    get:
      operationId: readyz
      summary: Whether the database answers and Slack, if it is configured, is connected
      security: []
      responses:
        "200": {$ref: "#/components/responses/Healthy"}
        "503":
          description: One of them is not (not_ready)
          content: *failure
  /metrics:
    get:
      operationId: metrics
      summary: Prometheus metrics
      security: []
      responses:
        "200": {description: The text format}
  /openapi.yaml:
    get:
      operationId: openapi
      summary: This description
      security: []
      responses:
        "200": {description: OpenAPI 3.0}
components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: From prodsec token create}
    apiKey: {type: apiKey, in: header, name: X-Api-Key, description: From prodsec token create --product}
  parameters:
    Product: {name: id, in: path, required: true, schema: {type: string}, description: "The product's id or exact name, or an assessment's id"}
    Scope: {name: scope, in: query, schema: {type: string, maxLength: 200}, description: "The part of the product, such as backend. By default, what the file says"}
    Version: {name: version, in: query, schema: {type: string}, description: "A live version. By default, the current one"}
  responses:
    Closed:
      description: The version has ended, or is signed off and takes no evidence of this type (conflict)
      content: *failure
    TooLarge:
      description: The body is over the limit (too_large)
      content: *failure
    Invalid:
      description: The body (malformed_body) or a parameter (invalid) is wrong, the message names an unknown document (unknown_document), or it seems to hold a secret (refused)
      content: *failure
    BadToken:
      description: The token is missing, unknown, expired or revoked (bad_token)
      content: *failure
    Forbidden:
      description: The person or the token lacks the right (forbidden), or the request is from another site's page (foreign_origin)
      content: *failure
    NoSuchProduct:
      description: There is no such product or version (not_found)
      content: *failure
    Busy:
      description: Too many requests, or too many questions for the model, are under way (busy)
      content: *failure
    Fault:
      description: A fault of the server's, whose cause is in its log (unavailable)
      content: *failure
    Healthy:
      description: It is
      content:
        application/json:
          schema: {type: object, required: [status], properties: {status: {type: string}}}
  schemas:
    Failure:
      type: object
      description: A chat that fails also has the keys of an answer, with the calls made so far.
      required: [cause, error]
      properties:
        cause:
          type: string
          enum: [bad_token, busy, conflict, failed, forbidden, foreign_origin, invalid, malformed_body, matching, model_off, model_unfit, model_unreachable, not_found, not_ready,
            not_signed_off, refused, retired,
            timed_out, too_large, too_long, unavailable, unknown_document]
        error: {type: string, description: The same for people}
    BOM:
      type: object
      description: Dependency-Track's other fields are accepted and ignored.
      required: [bom]
      properties:
        bom: {type: string, description: "The SBOM, of at most 200 MB. In JSON it is base64"}
        projectName: {type: string, description: "The scope. By default, the SBOM's own subject"}
        projectVersion: {type: string, description: "If this names none of the product's versions, it means the current one"}
    Answer:
      type: object
      additionalProperties: false
      required: [reply, calls, pending, choices, model_calls]
      properties:
        reply: {type: string, description: The cards and any words of the model's as plain text}
        calls: {type: array, items: {$ref: "#/components/schemas/Call"}}
        pending: {type: array, items: {$ref: "#/components/schemas/Call"}, description: Writes that were not made}
        choices:
          type: array
          maxItems: 3
          items: {$ref: "#/components/schemas/Choice"}
          description: Calls that the question may have meant, the likeliest first. None was made
        model_calls: {type: integer}
    Choice:
      type: object
      additionalProperties: false
      required: [label, tool, arguments]
      properties:
        label: {type: string}
        tool: {type: string}
        arguments: {type: object}
        form: {type: string, description: Set for a change. It names the form that Slack would open}
    Call:
      type: object
      additionalProperties: false
      required: [tool, arguments]
      properties:
        tool: {type: string}
        arguments: {type: object}
        result: {type: object, description: As the tool's output schema in its MCP listing has it}
        error: {type: string}
    Readiness:
      type: object
      description: The result of check_assessment_readiness, which has more keys, and signed_off.
      required: [product_id, product_name, version, readiness, stage, signed_off, required_services, required_evidence, provided_evidence, missing_evidence, unanswered, blockers, policy, as_of]
      properties:
        product_id: {type: string}
        product_name: {type: string}
        version: {type: string, description: The version that the verdict is about}
        readiness: {type: string, enum: [READY, NOT READY]}
        stage:
          type: string
          description: How far the version has come. Only signed_off has a sign-off that still holds
          enum: [intake, ready, testing, sign_off_due, signed_off, at_risk, retired]
        next: {type: string, description: "One sentence on what happens next, and who must do it"}
        signed_off: {type: boolean, description: "There is a sign-off, the version has not ended, and every requirement of today's policy is still met"}
        matching: {type: boolean, description: An SBOM has yet to be matched with the advisories}
        required_services:
          type: array
          items:
            type: object
            required: [service, reason, rule, status]
            properties: {service: {type: string}, reason: {type: string}, rule: {type: string}, status: {type: string}}
        required_evidence: &names {type: array, items: {type: string}}
        provided_evidence: *names
        missing_evidence: *names
        unanswered: *names
        blockers: *names
        policy: {type: string, description: The digest of the policy in force}
        as_of: {type: string, format: date-time}
    AuditRecord:
      type: object
      additionalProperties: false
      required: [seq, at, actor, door, tool, arguments, outcome, salt, hash]
      properties:
        seq: {type: integer}
        at: {type: string, format: date-time}
        actor:
          type: object
          properties: {name: {type: string}, email: {type: string}, slack_id: {type: string}, account: {type: string}}
        operator: {type: string}
        door: {type: string}
        tool: {type: string}
        arguments: {type: string}
        product_id: {type: string}
        outcome: {type: string, enum: [ok, refused, error, proposed, declined, sent]}
        detail: {type: string}
        policy: {type: string}
        salt: {type: string}
        redacted_from: {type: string}
        seals: {type: string}
        hash: {type: string}
