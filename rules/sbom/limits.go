package sbom

import "fmt"

// These limits keep the whole process under 512 MB, whatever a file holds.
const (
	// MaxSize is the largest file that is read, in bytes, both as given and unpacked.
	MaxSize = 200 << 20
	// MaxDepth is how deep components may be nested in one another.
	MaxDepth = 100
	// MaxComponents is the most that one file may list.
	MaxComponents = 150_000
	// MaxStatements is the most that one VEX file may make, counting one for each product named.
	MaxStatements = 100_000

	// maxVersions limits the versions of one package, since each has its own findings.
	maxVersions = 1000
	// maxHeld limits the size of a file plus everything that is unpacked or decoded from it.
	maxHeld = 250 << 20
	// maxWrappers limits the envelopes around a document. maxDocuments limits the documents and envelopes in a file.
	maxWrappers  = 10
	maxDocuments = 10_000
	// maxTokens limits the time spent on a file that has only empty values. A real file of MaxSize has fewer tokens.
	maxTokens = 20_000_000
	// maxElements does the same for the graph of SPDX 3.
	maxElements = 1_500_000
	// maxNesting is the depth of JSON or XML that allows for MaxDepth components.
	maxNesting = 2*MaxDepth + 20
	// maxItem limits the memory for one component with its nested components, or for one statement.
	maxItem = 48 << 20
	// maxNames limits the text that is kept of all components. maxVEX does the same for all statements.
	maxNames = 40 << 20
	maxVEX   = 24 << 20
	// maxValue is where a name or a value is cut off.
	maxValue = 8 << 10
	// maxGenerators limits the names that are kept of the tools that wrote a file.
	maxGenerators = 100
)

// ErrTooLarge is returned for a file of more than [MaxSize] bytes.
var ErrTooLarge = fmt.Errorf("is over the limit of %d MB", MaxSize>>20)

var (
	errUnpacksTooLarge = fmt.Errorf("unpacks to more than the limit of %d MB", MaxSize>>20)
	errHoldsTooMuch    = fmt.Errorf("comes to more than the limit of %d MB together with what is packed in it; "+
		"give the plain document", maxHeld>>20)
	errTooDeep           = fmt.Errorf("nests more than %d levels deep", MaxDepth)
	errTooManyTokens     = fmt.Errorf("has more than the limit of %d million values and brackets", maxTokens/1_000_000)
	errTooManyElements   = fmt.Errorf("has more than the limit of %d elements", maxElements)
	errTooManyDocuments  = fmt.Errorf("holds more than the limit of %d documents", maxDocuments)
	errTooManyComponents = fmt.Errorf("lists more than the limit of %d components; "+
		"give one SBOM for each part of the product", MaxComponents)
	errTooManyNames = fmt.Errorf("has more than the limit of %d MB of names and package URLs; "+
		"give one SBOM for each part of the product", maxNames>>20)
	errItemTooLarge      = fmt.Errorf("has one entry that takes more than the limit of %d MB to read", maxItem>>20)
	errTooManyStatements = fmt.Errorf("makes more than the limit of %d statements, or %d MB of them; "+
		"give only those about this product", MaxStatements, maxVEX>>20)
)

// A budget is how much more of something may be used.
type budget struct {
	left     int
	exceeded error
}

// spend takes n from the budget, and fails if there was not that much.
func (b *budget) spend(n int) error {
	b.left -= n
	if b.left < 0 {
		return b.exceeded
	}
	return nil
}

// truncate cuts text off at maxValue.
func truncate(text []byte) []byte { return text[:min(len(text), maxValue)] }

// listLimits are shared by the documents of one file.
type listLimits struct{ components, names budget }

func newListLimits() listLimits {
	return listLimits{
		components: budget{MaxComponents, errTooManyComponents},
		names:      budget{maxNames, errTooManyNames},
	}
}
