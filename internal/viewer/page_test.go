package viewer

import (
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tracecheck/tracecheck/internal/viewer/chromiumtest"
	"github.com/tracecheck/tracecheck/reasoning"
)

const markup = `</script><img src=x onerror="document.title='ran'"><!-- {{script}} List<Object>`

func TestD3IsThePinnedFile(t *testing.T) {
	const want = "912111098ea99503a6f4967361d2bbdc9dbf58cf9c678c8e27e5b02d1a07f0c1"
	if got := fmt.Sprintf("%x", sha256.Sum256([]byte(asset("d3/d3.min.js")))); got != want {
		t.Errorf("digest %s, want %s", got, want)
	}
}

func TestPageCarriesTheLicenceAndNoMarkup(t *testing.T) {
	var html strings.Builder
	if err := render(&html, Page{Title: markup, Nodes: []Node{{ID: markup, Text: markup}}}, callback{}); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(html.String(), asset("d3/LICENSE")) {
		t.Error("the page lacks D3's licence")
	}
	if n := strings.Count(html.String(), "</script>"); n != 2 || strings.Contains(html.String(), "<img") {
		t.Errorf("text became markup: %d script ends", n)
	}
}

// chains returns count chains of five nodes, all resting on the first node.
func chains(count int) Page {
	page := Page{Title: "chains", SessionID: "s", Revision: "r"}
	statuses := []string{"open", "verified", "refuted", "contested", "stale", "supported", "retracted"}
	for i := range 5 * count {
		id := fmt.Sprint("n", i)
		page.Nodes = append(page.Nodes, Node{
			ID: id, Label: id, Type: []string{"premise", "reasoning", "hypothesis", "verification", "conclusion"}[i%5],
			Text: fmt.Sprintf("Step %d of chain %d.", i%5, i/5), Status: statuses[i/5%len(statuses)], Vote: &Vote{},
		})
		if i%5 > 0 {
			page.Links = append(page.Links, Link{Source: fmt.Sprint("n", i-1), Target: id})
		} else if i > 0 {
			page.Links = append(page.Links, Link{Source: "n0", Target: id})
		}
	}
	return page
}

// overlaps counts the cards that cover part of another or have no place.
const overlaps = `(cards => cards.filter((a, i) => !isFinite(a.x + a.y) || cards.slice(0, i).some(b =>
	Math.abs(a.x - b.x) < CARD.width && Math.abs(a.y - b.y) < CARD.height)).length)(d3.selectAll(".node").data())`

func TestInBrowser(t *testing.T) {
	downloads := t.TempDir()
	tab := chromiumtest.Start(t, downloads)
	v := &Viewer{Dir: t.TempDir()}
	defer v.Close()
	received := make(chan Approval, 1)
	open := func(page Page) {
		t.Helper()
		path, err := v.Write(page, func(a Approval) error { received <- a; return nil })
		if err != nil {
			t.Fatal(err)
		}
		tab.Open(path)
	}
	want := func(what, got, want string) {
		t.Helper()
		if got != want {
			t.Errorf("%s: got %q, want %q", what, got, want)
		}
	}

	// Text stays text, a cycle is drawn, and keys alone make a review.
	page := chains(1)
	page.Title, page.Nodes[0].Text = markup, markup+"\u202e\x1b"
	page.Links = append(page.Links, Link{Source: "n4", Target: "n0"})
	open(page)
	want("title", tab.Text("h1"), markup)
	want("text", tab.Text(".prose"), markup+`\u202e\u001b`)
	want("images", tab.Eval("document.images.length"), "0")
	want("overlaps", tab.Eval(overlaps), "0")
	tab.Press("a", "ArrowRight", "n", "r")
	tab.Type("a reason")
	tab.Press("Escape", "ArrowLeft")
	want("selected", tab.Text("#detail .label"), "n1")
	tab.Click("#send")
	tab.Await(`document.querySelector("#result").innerText.startsWith("Sent")`)
	a := <-received
	want("approval", fmt.Sprint(a.Status, a.ApprovedNodes, a.Rejections, a.Phases), NeedsRevision+"[n0] [{n2 a reason}] "+
		"map[conclusion:pending hypothesis:rejected premise:approved reasoning:pending verification:pending]")

	background := "getComputedStyle(document.body).backgroundColor"
	before := tab.Eval(background)
	if tab.Click("#theme"); tab.Eval(background) == before {
		t.Error("the theme did not change")
	}

	// Approving all leaves an earlier rejection as it was.
	page = chains(1)
	page.Nodes[1].Vote = &Vote{Earlier: rejected, Reason: "unfounded"}
	open(page)
	tab.Click("#approve-rest")
	tab.Click("#send")
	a = <-received
	want("kept", fmt.Sprint(a.ApprovedNodes, a.Rejections, a.Kept), "[n0 n2 n3 n4] [{n1 unfounded}] [n1]")

	// A proposed claim shows its mechanism and its fix, as text.
	session := reasoning.NewSession(new(reasoning.Memory), "s")
	node := reasoning.Node{ID: "c1", Role: reasoning.Claim, Vocabulary: reasoning.Review, Kind: "claim", Payload: []byte(`{
		"id": "4f56325c", "kind": "proposed", "check": "proposed", "detail": "missing-check", "status": "supported", "impact": "high",
		"path": "a.js", "range": {"start": 3, "end": 3}, "quote": "a / b", "hypothesis": "A zero gives NaN.",
		"fix": {"range": {"start": 3, "end": 3}, "text": "b && <img src=x> a / b"}}`)}
	decision := node
	decision.ID, decision.Role, decision.Kind, decision.Edges = "d1", reasoning.Conclusion, "decision", []reasoning.Edge{{Kind: reasoning.Verifies, To: "c1"}}
	note := reasoning.Note{Vocabulary: reasoning.Review, Kind: "review"}
	if _, err := session.Append(t.Context(), reasoning.Annotate(note), reasoning.Add(node), reasoning.Add(decision)); err != nil {
		t.Fatal(err)
	}
	open(Draw(session, "s"))
	want("check", tab.Text("#detail .check"), "proposed · missing-check · 4f56325c")
	want("fix", tab.Text("#fix .removed")+" | "+tab.Text("#fix .added"), "a / b | b && <img src=x> a / b")

	open(Page{Title: "empty"})
	want("empty", tab.Text("#detail"), "This session is empty.")

	// At 2,000 nodes, search reaches one. With the listener gone, a file is saved.
	page = chains(400)
	page.Nodes[7].Vote.Alone = true
	open(page)
	want("cards", tab.Eval(`document.querySelectorAll(".node").length`), "2000")
	want("overlaps", tab.Eval(overlaps), "0")
	tab.Press("/")
	tab.Type("step 3 of chain 377")
	tab.Press("Enter")
	want("found", tab.Text("#detail .label"), "n1888")
	if err := v.Close(); err != nil {
		t.Fatal(err)
	}
	tab.Click("#approve-rest")
	tab.Click("#send")
	tab.Await(`document.querySelector("#result").innerText.includes("aot-approval-")`)
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(25 * time.Millisecond) {
		saved, err := Downloaded(downloads, time.Time{}, func(Approval, time.Time) bool { return true })
		if saved != nil {
			want("saved", fmt.Sprintln(saved.Status, saved.Revision, len(saved.ApprovedNodes), slices.Contains(saved.ApprovedNodes, "n7")), "APPROVED r 1999 false\n")
			return
		}
		if err != nil || time.Now().After(deadline) {
			entries, _ := os.ReadDir(downloads)
			t.Fatalf("no approval among %v: %v", entries, err)
		}
	}
}
