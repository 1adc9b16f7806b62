package record

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/rules/redact"
	"prodsec/rules/sbom"
	"prodsec/store"
	"prodsec/tools"
)

// RedactRequest is the arguments of redact. The text comes as the call's file, so that it is in no
// audit record. Nor is that file's id, which is a hash of it.
type RedactRequest struct {
	EvidenceID string `json:"evidence_id,omitempty" jsonschema:"Erase all of this evidence's link, text or file instead"`
	Reason     string `json:"reason" max:"500"`
	DryRun     bool   `json:"dry_run,omitempty"`
}

// A Redaction says what was erased, or would be.
type Redaction struct {
	DryRun bool `json:"dry_run"`
	// Rows counts those that held the text, by table.
	Rows map[string]int `json:"rows"`
	// Files are the ids of the evidence, and the names of the guides, whose file was erased whole.
	Files []string `json:"files"`
	// SendAgain are the ids of the evidence in open assessments that no longer counts.
	SendAgain []string `json:"send_again"`
	// Remains names the tables that still hold the text, because it is what something there is known by.
	Remains []string `json:"remains"`
}

var redactText = tools.Define(tools.Tool[RedactRequest, Redaction]{
	Name:        "redact",
	Description: "Erase a secret or a personal detail wherever it is stored.",
	Class:       tools.Local,
	Needs:       tools.Admin,
	Changes:     true,
	Sensitive:   true,
	Run:         runRedactText,
	Card:        RedactionCard,
})

func runRedactText(c *tools.Context, in RedactRequest) (Redaction, error) {
	out := Redaction{DryRun: in.DryRun, Rows: map[string]int{}, Files: []string{}, SendAgain: []string{}, Remains: []string{}}
	run := func() error {
		before, err := c.ErasedEvidence()
		if err != nil {
			return err
		}
		if err := out.run(c, in); err != nil {
			return err
		}
		return out.askForErased(c, before)
	}
	var err error
	if in.DryRun {
		err = c.Rehearse(run)
	} else {
		err = run()
	}
	c.Note(fmt.Sprint("rows ", out.Rows, ", files of ", out.Files))
	return out, err
}

func (out *Redaction) run(c *tools.Context, in RedactRequest) error {
	typed := c.Attachment()
	if in.EvidenceID != "" {
		f, err := c.AssessmentWithEvidence(in.EvidenceID)
		if errors.Is(err, store.ErrNotFound) {
			return tools.Refuse(tools.NotFound, "There is no evidence “%s”.", in.EvidenceID)
		} else if err != nil {
			return err
		}
		c.Concerns(f.Product)
		item := f.Assessment.Evidence[slices.IndexFunc(f.Assessment.Evidence, func(e rules.Evidence) bool { return rules.Fold(e.ID) == rules.Fold(in.EvidenceID) })]
		if item.File.ID != "" {
			return out.eraseFile(c, item.File.ID)
		}
		typed = []byte(item.URL + item.Text)
	}
	text, err := redact.New(string(typed))
	if err != nil {
		return tools.Refuse(tools.Invalid, "That cannot be redacted: %v.", err)
	}
	if in.EvidenceID != "" {
		text = text.Alone() // another link may begin with this one
	}
	if err := out.check(c, text, in.Reason); err != nil {
		return err
	}
	if err := out.eraseFilesWith(c, text); err != nil {
		return err
	}
	return keepingSignOffs(c, func() (err error) {
		out.Rows, err = c.Redact(text)
		return err
	})
}

// check refuses a text that things would stop working without.
func (out *Redaction) check(c *tools.Context, text redact.Text, reason string) error {
	if text.In([]byte(reason)) {
		return tools.Refuse(tools.Invalid, "The reason has the text in it, and the reason is kept.")
	}
	if owns, err := c.IsAtStake(text); err != nil {
		return err
	} else if owns {
		return tools.Refuse(tools.Conflict, "That is how someone is known who is a product's present owner, or who has owned one or requested a waiver in an open assessment. "+
			"Without it they could approve their own work. Hand their products over, and close those assessments, first.")
	}
	remains, err := c.Identifiers(text)
	switch out.Remains = tools.OrEmpty(remains); {
	case slices.Contains(remains, "products"):
		return tools.Refuse(tools.Conflict, "That is in a product's name or id. Rename the product first, or give a longer text.")
	case slices.Contains(remains, "policies"):
		return tools.Refuse(tools.Conflict, "That is in a policy that has been in force, which sign-offs are replayed from. Give a longer text.")
	}
	return err
}

func (out *Redaction) eraseFilesWith(c *tools.Context, text redact.Text) error {
	files, err := c.Files()
	for i := 0; i < len(files) && err == nil; i++ {
		var content []byte
		if content, err = c.FileContent(files[i].ID); errors.Is(err, store.ErrErased) {
			err = nil
		} else if err == nil && (text.In(content) || sbom.AnyUnpacked(content, text.In)) {
			err = out.eraseFile(c, files[i].ID)
		}
	}
	return err
}

func (out *Redaction) eraseFile(c *tools.Context, id string) error {
	evidence, err := c.UsesOfFile(id)
	out.Files = append(out.Files, evidence...)
	if _, notSBOM := c.SBOMFile(id); notSBOM == nil && !slices.Contains(out.Remains, "components") {
		out.Remains = append(out.Remains, "components") // or erasing a file would clear its findings
	}
	return errors.Join(err, c.EraseFile(id))
}

// keepingSignOffs refuses a change after which a sign-off no longer replays, or that
// would seal one afresh which had been tampered with.
func keepingSignOffs(c *tools.Context, change func() error) error {
	seals, err := c.Seals()
	if err != nil {
		return err
	}
	ids, err := c.SignOffIDs("")
	for i := 0; i < len(ids) && err == nil; i++ {
		var frozen store.FrozenSignOff
		if frozen, err = c.FrozenSignOff(ids[i]); err == nil && !frozen.IsAsSealed(seals) {
			return tools.Refuse(tools.Conflict, "%s has been tampered with, and a redaction would hide that. Run prodsec audit verify.", ids[i])
		}
	}
	if err == nil {
		err = change()
	}
	policies := thawed{}
	for i := 0; i < len(ids) && err == nil; i++ {
		var frozen store.FrozenSignOff
		if frozen, err = c.FrozenSignOff(ids[i]); err == nil && !frozen.IsAsSealed(seals) && policies.replay(frozen) != nil {
			return tools.Refuse(tools.Conflict, "Without that text, %s would no longer replay. Give a longer one.", ids[i])
		}
	}
	if errors.Is(err, store.ErrTampered) {
		return tools.Refuse(tools.Conflict, "%s, and a redaction would hide that. Run prodsec audit verify.", strings.TrimPrefix(err.Error(), "redact audit: "))
	}
	return err
}
