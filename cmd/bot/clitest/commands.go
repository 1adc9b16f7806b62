package clitest

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"strings"

	"prodsec/cmd/bot/cli"
	"prodsec/tools/admin"
	"prodsec/tools/record"
)

// Call calls a tool with the call command, and returns its result as JSON. The call must succeed.
func (h *Harness) Call(tool, arguments string) string {
	h.TB.Helper()
	return h.MustRun("call", tool, arguments)
}

// CallAs is like [Harness.Call], with the rights of name@example.com.
func (h *Harness) CallAs(name, tool, arguments string) string {
	h.TB.Helper()
	return h.MustRun("call", tool, arguments, "--as", name+"@example.com")
}

// Ask returns the answer of the ask command, which must succeed.
func (h *Harness) Ask(question string) string {
	h.TB.Helper()
	return h.MustRun("ask", question)
}

// Chat gives the lines to the chat command, and returns what it printed.
func (h *Harness) Chat(lines ...string) string {
	h.TB.Helper()
	status, stdout, stderr := h.RunWithInput(strings.Join(lines, "\n"), "chat")
	if status != cli.ExitOK {
		h.TB.Errorf("prodsec chat: status %d\n%s", status, stderr)
	}
	return stdout
}

// Readiness returns a product's readiness card, whatever its verdict.
func (h *Harness) Readiness(product string) string {
	_, stdout, _ := h.Run("readiness", product)
	return stdout
}

// History returns a product's history as JSON.
func (h *Harness) History(product string) string {
	h.TB.Helper()
	return h.Call("get_history", fmt.Sprintf(`{"product_id": %q}`, product))
}

// AcceptEvidence accepts each piece of evidence, as the operator.
func (h *Harness) AcceptEvidence(ids ...string) {
	h.TB.Helper()
	for _, id := range ids {
		h.Call("review_evidence", fmt.Sprintf(`{"evidence_id": %q, "decision": "accept"}`, id))
	}
}

// CompleteServices marks each of a product's services complete, as the operator.
func (h *Harness) CompleteServices(product string, services ...string) {
	h.TB.Helper()
	const arguments = `{"product_id": %q, "service": %q, "status": "complete"}`
	for _, service := range services {
		h.Call("update_service_status", fmt.Sprintf(arguments, product, service))
	}
}

// BlockService marks a product's service blocked, as the operator.
func (h *Harness) BlockService(product, service, reason string) {
	h.TB.Helper()
	const arguments = `{"product_id": %q, "service": %q, "status": "blocked", "reason": %q}`
	h.Call("update_service_status", fmt.Sprintf(arguments, product, service, reason))
}

// Doctor runs the doctor command, and returns the detail and the fix of each failed check, by the check's name.
func (h *Harness) Doctor() map[string]string {
	h.TB.Helper()
	status, stdout, _ := h.Run("doctor", "--json")
	failed := map[string]string{}
	for _, check := range Decode[admin.Diagnosis](h.TB, stdout).Checks {
		if check.State == admin.CheckFailed {
			failed[check.Name] = check.Detail + " → " + check.Fix
		}
	}

	wantStatus := cli.ExitOK
	if len(failed) > 0 {
		wantStatus = cli.ExitNegative
	}
	Want(h.TB, "doctor's exit status", status, wantStatus)
	return failed
}

// Verify runs audit verify, and checks that its exit status agrees with its result.
func (h *Harness) Verify(flags ...string) record.Verification {
	h.TB.Helper()
	status, stdout, stderr := h.Run(append([]string{"audit", "verify", "--json"}, flags...)...)
	result := Decode[record.Verification](h.TB, stdout)
	if result.OK != (status == cli.ExitOK) {
		h.TB.Fatalf("prodsec audit verify: status %d\n%s%s", status, stdout, stderr)
	}
	return result
}

// Bundle exports an assessment for an auditor, and returns the bundle's files by path.
func (h *Harness) Bundle(assessment string) map[string]string {
	h.TB.Helper()
	content := h.MustRun("audit", "export", "--assessment", assessment)
	archive, err := zip.NewReader(strings.NewReader(content), int64(len(content)))
	if err != nil {
		h.TB.Fatal(err)
	}

	files := map[string]string{}
	for _, file := range archive.File {
		text, err := fs.ReadFile(archive, file.Name)
		if err != nil {
			h.TB.Fatal(err)
		}
		files[file.Name] = string(text)
	}
	return files
}
