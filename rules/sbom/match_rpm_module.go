package sbom

import (
	"cmp"
	"slices"
	"strings"

	"prodsec/rules/lazyregexp"
)

// Red Hat and its relatives ship several versions of one package as streams of a module, such as nodejs:16 and
// nodejs:18. Each has its own advisories. Their ranges all begin at 0, and only the summary names the stream.

var (
	modularBuild  = lazyregexp.New(`\.module[_+]el`)
	streamInWords = lazyregexp.New(`[\w.+-]+:\w[\w.]*`)
	erratumID     = lazyregexp.New(`^[A-Z]+-\d{4}:`)
)

// moduleStream cuts a label such as nodejs:16:8080020230906022546:63b34585 to its module and stream.
func moduleStream(label string) string {
	parts := strings.SplitN(label, ":", 3)
	if len(parts) < 2 {
		return ""
	}
	return parts[0] + ":" + parts[1]
}

// streamsIn finds the module streams that an advisory's summary names.
func streamsIn(summary string) []string {
	return slices.DeleteFunc(streamInWords.FindAllString(summary, -1), erratumID.MatchString)
}

// isOfStream reports whether an advisory's fix may be for c's module stream. It is true if the stream is not known.
// version is c's own version or its source's, whichever is compared with the fix.
func (c Component) isOfStream(a Advisory, version, fixed string) bool {
	modular := c.Module != "" || modularBuild.MatchString(c.Ordinal)
	if modular != modularBuild.MatchString(fixed) {
		return false
	}
	if !modular {
		return true
	}
	if c.Module == "" {
		return c.isOfStreamByVersion(a, version, fixed)
	}

	own := streamOf(c.Module)
	if len(a.Streams) > 0 {
		return slices.ContainsFunc(a.Streams, func(named string) bool { return streamOf(named) == own })
	}
	return !isNumberedBy(version, own) || isNumberedBy(fixed, own)
}

// isOfStreamByVersion is for a package without a module label. A stream that is a number shows in the
// package's version, or in the version of the module's main package.
func (c Component) isOfStreamByVersion(a Advisory, version, fixed string) bool {
	isOtherStream := false
	for _, named := range a.Streams {
		module, stream, _ := strings.Cut(named, ":")

		var numbered string // the version in which the stream's number would show
		switch {
		case isNumberedBy(fixed, stream):
			numbered = version
		case module == c.Source && IsVersion(stream):
			numbered = cmp.Or(c.SourceVersion, c.Ordinal)
		default:
			continue
		}

		if isNumberedBy(numbered, stream) {
			return true
		}
		isOtherStream = true
	}
	return !isOtherStream
}

func streamOf(moduleAndStream string) string {
	_, stream, _ := strings.Cut(moduleAndStream, ":")
	return stream
}

// isNumberedBy reports whether a version belongs to a stream by its number: 18.17.1-1 to 18.
// A bundled package may have the number in its release instead, as npm 9.6.7-1.18.17.1.1 has.
func isNumberedBy(version, stream string) bool {
	upstream, release, _ := strings.Cut(withoutEpoch(version), "-")
	release, _, _ = strings.Cut(release, ".module")
	_, bundledWith, _ := strings.Cut(release, ".")
	return strings.HasPrefix(upstream+".", stream+".") || strings.HasPrefix(bundledWith, stream+".")
}
