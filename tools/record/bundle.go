package record

import (
	"archive/zip"
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/scan"
)

// maxBundle is the most that Slack takes, and about what can be held in memory.
const maxBundle = 1 << 30

// BundleRequest is the arguments of export_assessment.
type BundleRequest struct {
	AssessmentID string `json:"assessment_id" jsonschema:"Such as ASM-001; a product's id or name means its current assessment, with its last sign-off"`
}

// A Record is a bundle's report, as data.
type Record struct {
	AssessmentID string       `json:"assessment_id"`
	Status       rules.Status `json:"status"`
	ExportedAt   time.Time    `json:"exported_at"`
	ExportedBy   rules.Person `json:"exported_by"`
	AuditHead    string       `json:"audit_head"`
	// Current is nil while a sign-off is in force.
	Current *Dossier `json:"current"`
	// SignOffs are newest first.
	SignOffs []Signed `json:"sign_offs"`
	// LastSignedOff is the version that customers run, in the bundle of a product that has moved on from it.
	LastSignedOff *Signed `json:"last_signed_off,omitempty"`
	// Since is the product's history after the sign-off in force.
	Since []store.Event `json:"since"`
	// Erased are the ids of the evidence whose file an admin has erased.
	Erased []string `json:"erased"`
}

// Signed is a sign-off's dossier, with what has become of it.
type Signed struct {
	Dossier Dossier   `json:"dossier"`
	Revoked rules.Act `json:"revoked,omitzero"`
	// Fault says why it cannot be relied on, if it does not replay or is not as it was sealed.
	Fault string `json:"fault,omitempty"`
}

var exportBundle = tools.Define(tools.Tool[BundleRequest, tools.Download]{
	Name:        "export_assessment",
	Description: "One assessment for an auditor: a zip file of a report, the same as JSON, its policy and its evidence.",
	Class:       tools.Direct,
	Needs:       tools.Reviewer,
	Run:         runExportBundle,
})

func runExportBundle(c *tools.Context, in BundleRequest) (tools.Download, error) {
	c.Restrict()
	f, err := c.Load(tools.Contribute, "assessment_id", in.AssessmentID)
	if err != nil {
		return tools.Download{}, err
	}
	var earlier rules.Facts
	if !tools.AssessmentID.MatchString(in.AssessmentID) {
		earlier, err = c.EarlierSignOff(f.Product.ID)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return tools.Download{}, err
		}
	}
	if f.Assessment == nil && earlier.Assessment != nil {
		f, earlier = earlier, rules.Facts{}
	}
	if f.Assessment == nil {
		return tools.Download{}, tools.Refuse(tools.Conflict, "%s has no assessment. For an earlier version's, give its id.", tools.ProductVersionOf(f).Title())
	}
	head, err := c.Head()
	b := bundle{call: c, files: map[string][]byte{}, Record: Record{
		AssessmentID: f.Assessment.ID, Status: f.Assessment.Status, ExportedAt: c.Now, ExportedBy: c.Caller.Person, AuditHead: head.String(),
		SignOffs: []Signed{}, Since: []store.Event{}, Erased: []string{},
	}}
	if err == nil && earlier.Assessment != nil && earlier.Assessment.SignOff != nil {
		err = b.addLastSignOff(earlier.Assessment.SignOff.ID)
	}
	for _, step := range []func(rules.Facts) error{b.addSignOffs, b.addPresent, b.addEvidence} {
		if err == nil {
			err = step(f)
		}
	}
	if err != nil {
		return tools.Download{}, err
	}
	content, err := b.zip()
	return tools.Download{File: rules.File{Name: f.Assessment.ID + ".zip", Size: len(content)}, Content: content}, err
}

type bundle struct {
	Record
	call  *tools.Context
	files map[string][]byte // by path
}

func (b *bundle) addJSON(path string, value any) (err error) {
	b.files[path], err = json.MarshalIndent(value, "", "  ")
	return err
}

var unportable = regexp.MustCompile(`[^\pL\pN._-]+`)

// portable makes a name that any system can unpack, and that stays in its folder.
func portable(name string) string {
	runes := []rune(unportable.ReplaceAllString(name, "_"))
	return strings.Trim(string(runes[max(0, len(runes)-60):]), ".")
}

func pathOf(e rules.Evidence) string {
	if e.File.ID == "" {
		return ""
	}
	return "files/" + e.ID + "-" + portable(e.File.Name)
}

func (b *bundle) addPolicy(digest string, p *rules.Policy) {
	for _, source := range p.Sources {
		path := "policies/" + digest + "/" + strings.TrimSuffix(portable(source.Name), ".yaml") + ".yaml"
		for b.files[path] != nil && string(b.files[path]) != source.Text { // two names may have become one
			path += ".yaml"
		}
		b.files[path] = []byte(source.Text)
	}
}

func (b *bundle) addSignOffs(f rules.Facts) error {
	ids, err := b.call.SignOffIDs(f.Assessment.ID)
	if err != nil || len(ids) == 0 {
		return err
	}
	seals, err := b.call.Seals()
	if err != nil {
		return err
	}
	for _, id := range slices.Backward(ids) {
		signed, err := b.addSignOff(id, seals)
		if err != nil {
			return err
		}
		b.SignOffs = append(b.SignOffs, signed)
	}
	return nil
}

func (b *bundle) addLastSignOff(id string) error {
	seals, err := b.call.Seals()
	if err != nil {
		return err
	}
	signed, err := b.addSignOff(id, seals)
	b.LastSignedOff = &signed
	return err
}

// addSignOff adds the files of one sign-off, and returns it.
func (b *bundle) addSignOff(id string, seals map[store.Seal]string) (Signed, error) {
	frozen, err := b.call.FrozenSignOff(id)
	if err != nil {
		return Signed{}, err
	}
	policies := thawed{}
	a, err := policies.open(frozen)
	if err != nil {
		return Signed{}, tools.Refuse(tools.Conflict, "%s cannot be exported, since %v. An admin can run prodsec audit verify.", id, err)
	}
	signed := Signed{Dossier: a.dossier(&frozen.SignOff, frozen.Signed.At), Revoked: frozen.Revoked}
	if err := policies.replay(frozen); err != nil {
		signed.Fault = "It does not replay: " + err.Error() + "."
	} else if !frozen.IsAsSealed(seals) {
		signed.Fault = "It is not as the audit log sealed it."
	}
	b.addPolicy(frozen.Policy, a.policy)
	return signed, b.addJSON("sign-offs/"+id+".json", signed.Dossier)
}

// addPresent adds what has happened since the sign-off or, with none in force, how the assessment now stands.
func (b *bundle) addPresent(f rules.Facts) error {
	c, after := b.call, 0
	if s := f.Assessment.SignOff; s != nil {
		after = s.Revision
	}
	events, err := c.History(f.Product.ID, after, f.Product.Revision)
	if slices.Reverse(events); err != nil || f.Assessment.SignOff != nil {
		b.Since = events
		return err
	}
	report, err := scan.Of(c, f)
	b.Current = new(account{c.Policy, f, c.Policy.Evaluate(f, c.Now), &report, events}.dossier(nil, c.Now))
	b.addPolicy(c.Policy.Digest, c.Policy)
	return err
}

// addEvidence takes what the sign-offs rested on from what they froze, not from the rows as they now are.
func (b *bundle) addEvidence(f rules.Facts) error {
	all, size := slices.Clone(f.Assessment.Evidence), 0
	signOffs := b.SignOffs
	if b.LastSignedOff != nil {
		signOffs = append(slices.Clone(signOffs), *b.LastSignedOff)
	}
	for _, s := range signOffs {
		for _, e := range s.Dossier.Evidence {
			all = append(slices.DeleteFunc(all, func(live rules.Evidence) bool { return live.ID == e.ID }), e.Evidence)
		}
	}
	for _, e := range slices.DeleteFunc(all, func(e rules.Evidence) bool { return e.File.ID == "" }) {
		if size += e.File.Size; size > maxBundle {
			return tools.Refuse(tools.Conflict, "Its files come to over 1 GB. Get them one by one, with prodsec evidence get.")
		}
		if content, err := b.call.FileContent(e.File.ID); errors.Is(err, store.ErrErased) {
			b.Erased = append(b.Erased, e.ID)
		} else if b.files[pathOf(e)] = content; err != nil {
			return err
		}
	}
	return nil
}

//go:embed report.html
var reportText string

// Times are in UTC, so that a report does not depend on the settings.
var report = template.Must(template.New("report").Funcs(template.FuncMap{
	"time":  func(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") },
	"words": func(value any) string { return strings.ReplaceAll(fmt.Sprint(value), "_", " ") },
	"join":  func(texts []string) string { return strings.Join(texts, ", ") },
	"who": func(p rules.Person) string {
		if id := cmp.Or(p.Email, p.SlackID); p.Name != "" && id != "" {
			return p.Name + " <" + id + ">"
		}
		return p.Label()
	},
}).Parse(reportText))

func (b *bundle) zip() ([]byte, error) {
	var page, out bytes.Buffer
	if err := errors.Join(report.Execute(&page, b.Record), b.addJSON("record.json", b.Record)); err != nil {
		return nil, err
	}
	b.files["report.html"] = page.Bytes()
	archive := zip.NewWriter(&out)
	for _, path := range slices.Sorted(maps.Keys(b.files)) {
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: path, Method: zip.Deflate, Modified: b.ExportedAt})
		if err == nil {
			_, err = entry.Write(b.files[path])
		}
		if err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return out.Bytes(), err
}
