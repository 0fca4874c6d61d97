// Mockforge serves the tests' GitHub and GitLab on loopback, to try
// "tracecheck post" by hand.
//
//	go run ./internal/forge/forgetest/mockforge github|gitlab REPOSITORY
package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"

	"github.com/tracecheck/tracecheck/internal/forge/forgetest"
)

func main() {
	if len(os.Args) != 3 || os.Args[1] != "github" && os.Args[1] != "gitlab" {
		fail("usage: mockforge github|gitlab REPOSITORY")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		fail(err)
	}
	server, url, mux := &forgetest.Server{Repo: os.Args[2]}, "http://"+listener.Addr().String(), http.NewServeMux()
	mux.Handle("/", server)
	mux.HandleFunc("POST /do", func(w http.ResponseWriter, r *http.Request) {
		command, _ := io.ReadAll(r.Body) // a cut command is refused below
		if output, err := server.Do(strings.Fields(string(command))...); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
		} else {
			fmt.Fprint(w, output)
		}
	})
	fmt.Printf("export %s\nforge() { curl -s %s/do -d \"$*\"; }\n", strings.Join(forgetest.Env(os.Args[1], url), " "), url)
	fmt.Println("# Request 7 goes from HEAD to main. The commands of forge are:\n#   " + strings.ReplaceAll(forgetest.Usage, "\n", "\n#   "))
	fail(http.Serve(listener, mux))
}

func fail(why any) {
	fmt.Fprintln(os.Stderr, why)
	os.Exit(2)
}
