package slacktest

import (
	"cmp"
	"io"
	"mime"
	"net/http"
)

// An upload is a file that has an upload URL, and has not been completed yet.
type upload struct {
	name    string
	length  int
	content []byte
}

func (s *Server) filesGetUploadURL(args object) (object, error) {
	u := &upload{name: args.str("filename"), length: int(args.number("length"))}
	if u.name == "" || u.length <= 0 {
		return nil, refuse("invalid_arguments")
	}

	id := s.newID("F")
	s.uploads[id] = u
	return object{"file_id": id, "upload_url": s.http.URL + "/upload/" + id}, nil
}

func (s *Server) serveUpload(w http.ResponseWriter, r *http.Request) {
	content, err := readUpload(r)
	if err != nil {
		s.handle(w, "upload", func(w http.ResponseWriter) { http.Error(w, err.Error(), http.StatusBadRequest) })
		return
	}

	s.handle(w, "upload", func(w http.ResponseWriter) {
		u := s.uploads[r.PathValue("id")]
		switch {
		case u == nil:
			http.NotFound(w, r)
		case len(content) != u.length:
			s.violate("upload: %s has %d bytes, not the %d announced", u.name, len(content), u.length)
			http.Error(w, "wrong length", http.StatusBadRequest)
		default:
			u.content = content
			send(w, []byte("OK"))
		}
	})
}

// readUpload returns the file of a multipart form, or else the body itself.
func readUpload(r *http.Request) ([]byte, error) {
	mediaType, _, err := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if err != nil || mediaType != "multipart/form-data" {
		return io.ReadAll(r.Body)
	}

	file, _, err := r.FormFile("file")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

func (s *Server) filesCompleteUpload(args object) (object, error) {
	const via = "files.completeUploadExternal"
	body := object{"text": args.str("initial_comment"), "blocks": args["blocks"]}
	if size(body["text"])+size(body["blocks"]) > 0 {
		if err := s.record(via, checkMessage(body)); err != nil {
			return nil, err
		}
	}

	channel := cmp.Or(args.str("channel_id"), args.str("channels"))
	if channel != "" {
		if _, err := s.joinedConversation(channel); err != nil {
			return nil, err
		}
	}

	files, err := s.completeUploads(args.list("files"))
	if err != nil {
		return nil, err
	}

	if channel != "" {
		m := Message{Channel: channel, ThreadTS: args.str("thread_ts"), Via: via, Raw: encode(body), Files: files}
		s.publish(m, body)
	}
	return object{"files": wireEach(files, File.wire)}, nil
}

// completeUploads turns the listed uploads into files.
func (s *Server) completeUploads(listed []object) ([]File, error) {
	if len(listed) == 0 {
		return nil, refuse("invalid_arguments")
	}

	var files []File
	for _, item := range listed {
		id := item.str("id")
		u := s.uploads[id]
		if u == nil || u.content == nil {
			return nil, refuse("file_not_found")
		}

		delete(s.uploads, id)
		file := s.addFile(File{ID: id, Name: u.name, Content: u.content})
		files = append(files, file)
	}
	return files, nil
}
