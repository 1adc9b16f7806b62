package sarif

import (
	"net/url"
	"path"
	"strings"
)

const maxPath = 500

// relativePath returns the same text for a file wherever it was built, as far as the report tells. roots are the
// folders that the run names. Of a web address it drops the login and the query, which has the probe and maybe a token.
func relativePath(uri string, roots named[artifactLocation]) string {
	if strings.HasPrefix(uri, "http://") || strings.HasPrefix(uri, "https://") {
		return pageOf(uri)
	}
	file := filePath(uri)
	for _, root := range roots {
		if root.value.URI == "" {
			continue
		}
		folder := filePath(string(root.value.URI))
		if inside, ok := strings.CutPrefix(file, folder+"/"); ok && path.IsAbs(folder) {
			return inside
		}
	}
	return file
}

func filePath(uri string) string {
	if uri == "" {
		return ""
	}
	if decoded, err := url.PathUnescape(uri); err == nil {
		uri = decoded
	}
	uri = strings.TrimPrefix(uri, "file:")
	return path.Clean(strings.ReplaceAll(uri, `\`, "/"))
}

// pageOf does not parse the address, since a probe is often not a valid one.
func pageOf(address string) string {
	scheme, rest, _ := strings.Cut(address, "://")
	if end := strings.IndexAny(rest, "?#;"); end >= 0 {
		rest = rest[:end]
	}
	host, _, _ := strings.Cut(rest, "/")
	login := host[:strings.LastIndex(host, "@")+1]
	return scheme + "://" + rest[len(login):]
}
