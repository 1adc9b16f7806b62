package record

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"prodsec/store"
)

// checkSignOffs checks each sign-off against its seals, and replays it.
func (v *verifier) checkSignOffs() error {
	ids, err := v.tx.SignOffIDs("")
	if err != nil {
		return err
	}
	policies := policyCache{}
	err = eachSignOff(v.tx, ids, func(frozen store.FrozenSignOff) error {
		id := frozen.ID
		v.SignOffs++

		if !frozen.IsAsSealed(v.unchecked) {
			const format = "The sign-off %s of %s, or its policy's text, is not as the log sealed it."
			v.faultf(format, id, frozen.AssessmentID)
		}
		delete(v.unchecked, store.SignOffSeal(id))
		delete(v.unchecked, store.RevocationSeal(id))
		v.checkNotPruned(frozen)

		if err := replay(frozen, policies); err != nil {
			v.faultf("The sign-off %s of %s does not replay: %v.", id, frozen.AssessmentID, err)
		}
		return nil
	})
	if err != nil {
		return err
	}

	unsigned, err := v.tx.CompleteWithoutSignOff()
	if err != nil {
		return err
	}
	for _, id := range unsigned {
		v.faultf("%s is marked as complete, and has no sign-off.", id)
	}
	return nil
}

// checkNotPruned checks that none of the files that a sign-off froze has been pruned.
func (v *verifier) checkNotPruned(frozen store.FrozenSignOff) {
	for _, e := range frozen.Evidence() {
		if v.latest[store.FileSeal(e.File.ID)] == store.Pruned {
			v.faultf("The file of %s has been pruned, though the sign-off %s rests on it.", e.ID, frozen.ID)
		}
	}
}

func (v *verifier) checkFiles(files []storedFile) error {
	for _, file := range files {
		if v.checkFile(file) {
			continue
		}
		evidence, err := v.tx.UsesOfFile(file.ID)
		if err != nil {
			return err
		}
		v.faultf("The file of %s (%s) is not the one that was submitted.", strings.Join(evidence, ", "), file.ID)
	}
	return nil
}

// checkFile counts a file, and reports whether its content matches both its seal and its stored hash.
func (v *verifier) checkFile(file storedFile) bool {
	v.Files++
	sealed := v.takeSeal(store.FileSeal(file.ID))
	if file.isErased {
		v.Erased++
		return sealed == store.Erased
	}

	sum := sha256.Sum256(file.content)
	hash := hex.EncodeToString(sum[:])
	matchesSeal := hash == sealed
	matchesStoredHash := hash == file.SHA256
	return matchesSeal && matchesStoredHash
}

// checkPolicies must come after checkSignOffs, which needs the policies' seals.
func (v *verifier) checkPolicies() error {
	stored, err := v.tx.PolicySeals()
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(stored)) {
		sealed := v.takeSeal(name)
		if sealed != stored[name] {
			kind, id := splitSeal(name)
			v.faultf("The text of %s %s is not as the log sealed it.", kind, id)
		}
	}
	return nil
}

// checkNothingRemoved comes last. A seal that is still unchecked is of something that is no longer stored.
func (v *verifier) checkNothingRemoved() {
	for _, name := range slices.Sorted(maps.Keys(v.unchecked)) {
		kind, id := splitSeal(name)
		wasPruned := kind == "file" && v.unchecked[name] == store.Pruned
		if kind != "record" && !wasPruned { // checkChain reports the records
			v.faultf("The %s %s has been removed.", kind, id)
		}
	}
}
