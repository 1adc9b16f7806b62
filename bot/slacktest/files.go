package slacktest

import (
	"cmp"
	"net/http"
	"net/url"
	"path"
	"strings"
)

// A File is one that a person or the bot has uploaded.
type File struct {
	ID       string // made up if empty
	Name     string
	Content  []byte
	Mimetype string // guessed from the content if empty
	URL      string // set by the server: where the bot token downloads it

	// External is the address of a file that is kept elsewhere, such as a Google Doc.
	External string
	// Canvas makes it one of Slack's own documents, which has a page and no content to download.
	Canvas bool

	// SignInPage makes a download answer 200 with Slack's sign-in page, as it
	// always does without the bot token or the files:read scope.
	SignInPage bool
}

const signInPage = `<!DOCTYPE html><html lang="en-US"><head><title>Slack</title></head>` +
	`<body><h1>Sign in to your workspace</h1></body></html>`

// AddFile stores a file and returns it with its ID and URL.
func (s *Server) AddFile(f File) File {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.addFile(f)
}

func (s *Server) addFile(f File) File {
	sniffed, _, _ := strings.Cut(http.DetectContentType(f.Content), ";")
	f.ID = cmp.Or(f.ID, s.newID("F"))
	f.Mimetype = cmp.Or(f.Mimetype, sniffed)
	f.URL = s.http.URL + "/files/" + f.ID + "/" + url.PathEscape("file"+path.Ext(f.Name))
	s.files[f.ID] = f
	return f
}

func (f File) wire() object {
	file := object{
		"id":                   f.ID,
		"name":                 f.Name,
		"title":                f.Name,
		"size":                 len(f.Content),
		"mode":                 "hosted",
		"mimetype":             f.Mimetype,
		"filetype":             strings.TrimPrefix(path.Ext(f.Name), "."),
		"file_access":          "visible",
		"url_private":          f.URL,
		"url_private_download": f.URL,
		"permalink":            "https://slacktest.example.com/files/" + f.ID,
		"is_external":          f.External != "",
	}
	if f.External != "" {
		file["mode"] = "external"
		file["external_type"] = "gdrive"
		file["url_private"] = f.External
		delete(file, "url_private_download")
	}
	if f.Canvas {
		file["mode"] = "quip"
		file["mimetype"] = "application/vnd.slack-docs"
	}
	return file
}

func (f File) stub() object {
	return object{"id": f.ID, "mode": "file_access", "file_access": "check_file_info"}
}

func wireEach(files []File, wire func(File) object) []object {
	objects := make([]object, len(files))
	for i, f := range files {
		objects[i] = wire(f)
	}
	return objects
}

func (s *Server) filesInfo(args object) (object, error) {
	f, ok := s.files[args.str("file")]
	if !ok {
		return nil, refuse("file_not_found")
	}
	return object{"file": f.wire()}, nil
}

func (s *Server) serveDownload(w http.ResponseWriter, r *http.Request) {
	s.handle(w, "download", func(w http.ResponseWriter) {
		f, ok := s.files[r.PathValue("id")]
		err := s.requireScope("files:read")
		switch {
		case err != nil || bearer(r) != BotToken || f.SignInPage:
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			send(w, []byte(signInPage))
		case !ok:
			http.NotFound(w, r)
		default:
			w.Header().Set("Content-Type", f.Mimetype)
			send(w, f.Content)
		}
	})
}
