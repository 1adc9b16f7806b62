package record

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"prodsec/store"
	"prodsec/tools"
)

const maxFaults = 50

// VerifyRequest is the arguments of verify_audit_log.
type VerifyRequest struct {
	Heads []string `json:"heads,omitempty" jsonschema:"Heads from digests, each of which the log must still have"`

	heads []store.Head
}

// A Verification is what came of checking the record.
type Verification struct {
	OK bool `json:"ok"`
	// Faults has the first one in the log, if there is one, and then those in sign-offs and files.
	Faults []string `json:"faults"`
	// FirstBadRecord is the number of the first record that is not as it was written.
	FirstBadRecord int `json:"first_bad_record,omitempty"`
	Records        int `json:"records"`
	Redacted       int `json:"redacted_records"`
	SignOffs       int `json:"sign_offs"`
	Files          int `json:"files"`
	Erased         int `json:"erased_files"`
	// Anchored is the number of the latest record that a given head vouches for.
	Anchored int `json:"anchored,omitempty"`
	// Amended lists the redactions and revocations after that one, which nothing vouches for.
	Amended []string `json:"amended"`
	Head    string   `json:"head"`
}

var headPattern = regexp.MustCompile(`\b(\d{1,15})-([0-9a-f]{64})\b`)

var verify = tools.Define(tools.Tool[VerifyRequest, Verification]{
	Name:        "verify_audit_log",
	Description: "Check the audit log's chain, run every sign-off again, and check every file against its hash.",
	Class:       tools.Local,
	Needs:       tools.Admin,
	Prepare:     prepareVerify,
	Run:         runVerify,
	Card:        VerificationCard,
})

func prepareVerify(_ tools.Settings, in *VerifyRequest) error {
	for _, text := range in.Heads {
		parts := headPattern.FindStringSubmatch(strings.ToLower(text))
		if parts == nil {
			return tools.BadArgument("heads", "%.80q is not a head. Copy all of it from a digest: a number, a hyphen and 64 digits and letters.", text)
		}
		seq, _ := strconv.Atoi(parts[1]) // the pattern has only digits
		in.heads = append(in.heads, store.Head{Seq: seq, Hash: parts[2]})
	}
	return nil
}

func runVerify(c *tools.Context, in VerifyRequest) (Verification, error) {
	heads := in.heads
	c.Restrict()
	seals, err := c.Seals()
	v := &verifier{Verification: Verification{Faults: []string{}, Amended: []string{}}, tx: c.Tx, seals: seals, sealed: map[store.Seal]bool{}}
	if err == nil {
		err = errors.Join(v.checkChain(heads), v.checkSignOffs(), v.checkFiles(), v.checkPolicies())
	}
	// Each seal is struck off as its subject is checked.
	for _, name := range slices.Sorted(maps.Keys(v.seals)) {
		if kind, id, _ := strings.Cut(string(name), ":"); kind != "record" {
			v.faultf("The %s %s has been removed.", kind, id)
		}
	}
	v.OK = len(v.Faults) == 0
	return v.Verification, err
}

type verifier struct {
	Verification
	tx    *store.Tx
	seals map[store.Seal]string
	// sealed holds those that the chain has given so far.
	sealed map[store.Seal]bool
}

func (v *verifier) faultf(format string, args ...any) {
	if len(v.Faults) < maxFaults {
		v.Faults = append(v.Faults, fmt.Sprintf(format, args...))
	}
}

func (v *verifier) take(name store.Seal) string {
	defer delete(v.seals, name)
	return v.seals[name]
}

// breakAt notes only the first break, since nothing after it can be trusted.
func (v *verifier) breakAt(seq int, format string, args ...any) {
	if v.FirstBadRecord == 0 {
		v.FirstBadRecord = max(seq, 1)
		v.faultf(format, args...)
	}
}

func (v *verifier) checkChain(heads []store.Head) error {
	var last store.Head
	err := v.tx.AuditLog(func(r store.AuditRecord) {
		redacted := r.RedactedFrom != ""
		switch {
		case r.Seq != last.Seq+1:
			v.breakAt(last.Seq+1, "Record %d has been removed: the next after %d is %d.", last.Seq+1, last.Seq, r.Seq)
		case r.HashAfter(last.Hash) != r.Hash, redacted && v.take(store.RecordSeal(r.Seq)) != r.BodyHash():
			v.breakAt(r.Seq, "Record %d (now dated %s) has been edited or moved.", r.Seq, r.At.Format(time.RFC3339))
		}
		v.checkSeals(r)
		for _, head := range heads {
			if head.Seq == r.Seq && head.Hash == r.Hash {
				v.Anchored, v.Amended = r.Seq, []string{}
			} else if head.Seq == r.Seq {
				v.breakAt(v.Anchored+1, "The log has been rewritten somewhere from record %d to %d, which is not as the head says.", v.Anchored+1, r.Seq)
			}
		}
		if v.Records, last = v.Records+1, (store.Head{Seq: r.Seq, Hash: r.Hash}); redacted {
			v.Redacted++
		}
	})
	for _, head := range heads {
		if head.Seq > last.Seq || head.Seq == 0 {
			v.breakAt(last.Seq+1, "The log has been cut short: it ends at record %d, and the head is of record %d.", last.Seq, head.Seq)
		}
	}
	v.Head = last.String()
	return err
}

// checkSeals lets only a redaction change a seal, and a file's only to erase it.
func (v *verifier) checkSeals(r store.AuditRecord) {
	var amended []string
	for name, value := range r.Sealed {
		kind, id, _ := strings.Cut(string(name), ":")
		changes := v.sealed[name] || kind == "record"
		if changes && (r.Tool != "redact" || kind == "policy" || kind == "file" && value != store.Erased) {
			v.breakAt(r.Seq, "Record %d seals the %s %s afresh, which it may not.", r.Seq, kind, id)
		}
		if v.sealed[name] = true; changes || kind == "revocation" {
			amended = append(amended, kind+" "+id)
		}
	}
	if len(amended) > 0 && len(v.Amended) < maxFaults {
		// Sorted, the few sign-offs would come after the many records.
		slices.Reverse(amended)
		v.Amended = append(v.Amended, fmt.Sprintf("Record %d, %s by %s: %.300s", r.Seq, r.Tool, r.Actor.Label(), strings.Join(amended, ", ")))
	}
}

func (v *verifier) checkPolicies() error {
	kept, err := v.tx.PolicySeals()
	for _, name := range slices.Sorted(maps.Keys(kept)) {
		if v.take(name) != kept[name] {
			v.faultf("The text of %s is not as the log sealed it.", strings.Replace(string(name), ":", " ", 1))
		}
	}
	return err
}

func (v *verifier) checkSignOffs() error {
	ids, err := v.tx.SignOffIDs("")
	if err != nil {
		return err
	}
	policies := thawed{}
	for _, id := range ids {
		frozen, err := v.tx.FrozenSignOff(id)
		if err != nil {
			return err
		}
		if v.SignOffs++; !frozen.IsAsSealed(v.seals) {
			v.faultf("The sign-off %s of %s, or its policy's text, is not as the log sealed it.", id, frozen.AssessmentID)
		}
		delete(v.seals, store.SignOffSeal(id))
		delete(v.seals, store.RevocationSeal(id))
		if err := policies.replay(frozen); err != nil {
			v.faultf("The sign-off %s of %s does not replay: %v.", id, frozen.AssessmentID, err)
		}
	}
	unsigned, err := v.tx.CompleteWithoutSignOff()
	for _, id := range unsigned {
		v.faultf("%s is marked as complete, and has no sign-off.", id)
	}
	return err
}

func (v *verifier) checkFiles() error {
	files, err := v.tx.Files()
	if err != nil {
		return err
	}
	for _, f := range files {
		content, err := v.tx.FileContent(f.ID)
		sum := sha256.Sum256(content)
		state := hex.EncodeToString(sum[:])
		if v.Files++; errors.Is(err, store.ErrErased) {
			state, f.SHA256, v.Erased = store.Erased, store.Erased, v.Erased+1
		} else if err != nil {
			return err
		}
		if v.take(store.FileSeal(f.ID)) != state || f.SHA256 != state {
			evidence, err := v.tx.UsesOfFile(f.ID)
			if v.faultf("The file of %s (%s) is not the one that was submitted.", strings.Join(evidence, ", "), f.ID); err != nil {
				return err
			}
		}
	}
	return nil
}
