package sbom

import (
	"slices"
	"strings"
	"unicode"

	"prodsec/rules/lazyregexp"
)

// partWords name a part of any product, so they tell nothing of which product it is.
var partWords = strings.Fields(`admin agent android api back backend base chart cli client cloud common console
	controller core cron daemon dashboard db desktop end firmware front frontend gateway infra ios job lib mobile
	operator portal proxy runtime sdk server service site ui web webapp website worker`)

// genericWords name a folder, a file, a host or a language, and neither a product nor a part.
var genericWords = strings.Fields(`and app application apps bin bom build code com container dist docker dotnet env
	for github gitlab golang gradle image java json latest lock main maven merged mod monorepo net node npm org out
	package parent pom project python repo requirements root rootfs sbom source spdx src target the txt venv workspace
	xml yarn`)

// MayBeOf reports whether the subject's name could be that of the product, or of one of its parts.
// It is true if the SBOM has no name, or only one such as "backend".
func (s Subject) MayBeOf(product string) bool {
	return len(tellingWords(s.ShortName())) == 0 || s.resembles(product)
}

// IsWholeOf reports whether the subject is named as the product is, and not as a part, which may have its own versions.
func (s Subject) IsWholeOf(product string) bool {
	own := wordsOfName(product)
	isOtherPart := func(word string) bool { return slices.Contains(partWords, word) && !slices.Contains(own, word) }
	return s.resembles(product) && !slices.ContainsFunc(wordsOfName(s.ShortName()), isOtherPart)
}

// ShortName is the subject's scope without its registry, group or folder.
func (s Subject) ShortName() string {
	scope := majorSuffix.ReplaceAllString(s.Scope(), "")
	return scope[strings.LastIndexAny(scope, "/:")+1:]
}

// resembles reports whether any of the subject's names has a telling word of the product's, or its initials.
func (s Subject) resembles(product string) bool {
	const minPart = 4 // a shorter word is inside too many others
	own := wordsOfName(product)
	telling := append(tellingWords(product), strings.Join(own, ""), initials(own))
	names := strings.Join(slices.Concat(s.Names, s.Aliases), " ")
	for _, word := range wordsOfName(names) {
		isShared := func(other string) bool {
			isLong := min(len(word), len(other)) >= minPart && isTelling(word)
			return word == other || isLong && (strings.Contains(word, other) || strings.HasPrefix(other, word))
		}
		if slices.ContainsFunc(telling, isShared) {
			return true
		}
	}
	return len(own) > 0 && slices.Equal(wordsOfName(s.ShortName()), own)
}

func wordsOfName(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
}

func tellingWords(name string) []string {
	return slices.DeleteFunc(wordsOfName(name), func(word string) bool { return !isTelling(word) })
}

func isTelling(word string) bool {
	return len(word) > 2 && !slices.Contains(partWords, word) && !slices.Contains(genericWords, word)
}

func initials(words []string) string {
	if len(words) < 2 {
		return ""
	}
	var letters []rune
	for _, word := range words {
		letters = append(letters, []rune(word)[0])
	}
	return string(letters)
}

var (
	releaseNumber = lazyregexp.New(`^[vV]?(\d{1,4}(?:\.\d+)*)(?:$|[-+._ ~]|[a-z]{1,5}\d{0,2}$)`)
	// releaseInName is a tag, or a dotted number at the end of a name or of a file's name.
	releaseInName = lazyregexp.New(`[-_:@ ]v?(\d+(?:\.\d+)+)[^/:@]*$`)
)

// Release returns the subject's version, if that is a release's dotted number. It returns "" for a digest, a commit,
// a build's number, a tag such as "latest", and the version that a project has until someone sets one.
func (s Subject) Release() string {
	candidates := []string{s.Version}
	for _, name := range slices.Concat(s.Names, s.Aliases) {
		name, _, _ = strings.Cut(trivySuffix.ReplaceAllString(name, ""), "?")
		name, _, _ = strings.Cut(name, "@sha")
		if found := releaseInName.FindStringSubmatch(name); found != nil {
			candidates = append(candidates, found[1])
		}
	}
	for _, version := range candidates {
		numbers := numbersOf(version)
		if len(numbers) < 2 {
			continue
		}
		if numbers[0] == "" && numbers[1] == "" {
			return ""
		}
		return printable(version)
	}
	return ""
}

// CompareReleases reports whether two versions could be one release, as 2.1 and v2.1.3-rc1 could.
// They are not comparable unless both are numbers, and both or neither begin with a year.
func CompareReleases(a, b string) (isSame, isComparable bool) {
	const yearDigits = 4
	first, second := numbersOf(a), numbersOf(b)
	shared := min(len(first), len(second))
	if shared == 0 || (len(first[0]) == yearDigits) != (len(second[0]) == yearDigits) {
		return false, false
	}
	return slices.Equal(first[:shared], second[:shared]), true
}

// numbersOf returns the numbers with which a version begins, without their leading zeros. So 0 is empty.
func numbersOf(version string) []string {
	found := releaseNumber.FindStringSubmatch(version)
	if found == nil {
		return nil
	}
	numbers := strings.Split(found[1], ".")
	for i, number := range numbers {
		numbers[i] = strings.TrimLeft(number, "0")
	}
	return numbers
}
