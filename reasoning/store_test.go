package reasoning

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func tempSQLite(t testing.TB) *SQLite {
	s := must(OpenSQLite(filepath.Join(t.TempDir(), "a b?#%41", "log.db")))
	t.Cleanup(func() { s.Close() })
	return s
}

func eachStore(t *testing.T, test func(*testing.T, Store)) {
	t.Run("memory", func(t *testing.T) { test(t, new(Memory)) })
	t.Run("sqlite", func(t *testing.T) { test(t, tempSQLite(t)) })
}

func TestStoreKeepsRecordsAsGiven(t *testing.T) {
	eachStore(t, func(t *testing.T, s Store) {
		ctx := t.Context()
		want := []Record{
			Annotate(Note{Vocabulary: Review, Kind: "review", Text: strings.Repeat("界", 100)}),
			Add(Node{ID: "a", Text: "List<Object>\x00\x1b[0m\r\n", Confidence: new(0.0), Payload: []byte(`{"b":"<&>"}`)}),
			Retract("a"),
		}
		must(s.Append(ctx, "s", want[0]))
		if _, err := s.Append(ctx, "s", want[1], Record{Version: Version, Op: OpAdd}); err == nil {
			t.Error("an incomplete record was accepted")
		}
		if last := must(s.Append(ctx, "s", want[1:]...)); last != 3 {
			t.Errorf("last = %d, want 3", last)
		}
		for i := range want {
			want[i].Seq = int64(i + 1)
		}
		if diff := cmp.Diff(want[1:], must(s.Read(ctx, "s", 1))); diff != "" {
			t.Error(diff)
		}
		must(s.Append(ctx, "empty"))
		info := SessionInfo{"s", Review, "review", strings.Repeat("界", 66) + "…", want[0].Time, want[2].Time, 3}
		if diff := cmp.Diff([]SessionInfo{info}, must(s.List(ctx))); diff != "" {
			t.Error(diff)
		}
		if err := s.Delete(ctx, "s"); err != nil {
			t.Fatal(err)
		}
		must(s.Append(ctx, "next", want[0]))
		if left := len(must(s.Read(ctx, "s", 0))) + len(must(s.Read(ctx, "next", 1))); left != 0 {
			t.Errorf("%d records outlived their session", left)
		}
	})
}

func TestSessionFollowsOtherWriters(t *testing.T) {
	eachStore(t, func(t *testing.T, store Store) {
		ctx := t.Context()
		mine, theirs := NewSession(store, "s"), NewSession(store, "s")
		must(mine.Append(ctx, node(Thoughts, "a")))
		must(theirs.Append(ctx, node(Thoughts, "b")))
		if applied := must(mine.Append(ctx, node(Thoughts, "c"))); len(applied) != 2 || applied[0].Node.ID != "b" {
			t.Errorf("applied = %+v, want b and c", applied)
		}
		must(theirs.Reset(ctx, Thoughts))
		if len(must(store.List(ctx))) != 0 {
			t.Error("a reset left a plain session in the store")
		}
		applied := must(mine.Append(ctx, node(Thoughts, "d")))
		if applied[0].Op != OpReset || !cmp.Equal(ids(mine.Vertices()), []string{"d"}) || mine.Seq() != 1 {
			t.Errorf("after a deletion: applied %+v, holding %v", applied, ids(mine.Vertices()))
		}
	})
}

func TestResetSparesATrace(t *testing.T) {
	eachStore(t, func(t *testing.T, store Store) {
		ctx := t.Context()
		s := NewSession(store, "s")
		must(s.Append(ctx, node(Review, "c"), node(Thoughts, "t", Edge{Kind: Critiques, To: "c"}), node(Atoms, "a")))
		must(s.Reset(ctx, Thoughts))
		again := NewSession(store, "s")
		must(again.Refresh(ctx))
		for _, s := range []*Session{s, again} {
			if got := ids(s.Vertices()); !cmp.Equal(got, []string{"c", "a"}) || len(s.Vertex("c").In) != 0 || s.Origin() != Review {
				t.Errorf("after the reset: %v", got)
			}
		}
	})
}

func TestSQLiteIsPrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no permission bits")
	}
	path := filepath.Join(t.TempDir(), "new", "log.db")
	s := must(OpenSQLite(path))
	defer s.Close()
	for _, name := range []string{path, path + "-wal", filepath.Dir(path)} {
		if mode := must(os.Stat(name)).Mode(); mode&0o077 != 0 {
			t.Errorf("%s has mode %v", name, mode)
		}
	}
}

func TestSQLiteRecoversFromHavingBeenReadOnly(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log.db")
	must(OpenSQLite(path)).Close()
	if err := os.WriteFile(path+"-shm", make([]byte, 32<<10), 0o400); err != nil {
		t.Fatal(err)
	}
	s := must(OpenSQLite(path))
	defer s.Close()
	if _, err := s.Append(t.Context(), "s", node(Atoms, "a")); err != nil || must(os.Stat(path+"-shm")).Mode()&0o200 == 0 {
		t.Errorf("the index is still read-only: %v", err)
	}
}

func TestSQLiteLeavesWhatItRefuses(t *testing.T) {
	database := func(script string) func(string) {
		return func(path string) {
			db := must(sql.Open("sqlite3", path))
			defer db.Close()
			must(db.Exec(script))
		}
	}
	for want, create := range map[string]func(path string){
		"newer version":   database(fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d", applicationID, Version+1)),
		"another program": database("CREATE TABLE thoughts (data)"),
		"not a database":  func(path string) { _ = os.WriteFile(path, bytes.Repeat([]byte("junk"), 2000), 0o600) },
	} {
		path := filepath.Join(t.TempDir(), "log.db")
		create(path)
		before := must(os.ReadFile(path))
		if _, err := OpenSQLite(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want %q", err, want)
		}
		if !bytes.Equal(before, must(os.ReadFile(path))) || len(must(os.ReadDir(filepath.Dir(path)))) != 1 {
			t.Errorf("%s: the file was touched", want)
		}
	}
}

func TestNewerRecordIsRefused(t *testing.T) {
	s := tempSQLite(t)
	must(s.Append(t.Context(), "s", node(Atoms, "a")))
	must(s.DB().Exec(`UPDATE records SET data = '{"version":2,"node":7}'`))
	if _, err := s.Read(t.Context(), "s", 0); !errors.Is(err, ErrNewer) {
		t.Errorf("error = %v, want ErrNewer", err)
	}
}

func BenchmarkAppend(b *testing.B) {
	for _, steps := range []int{100, 10_000} {
		for name, store := range map[string]Store{"memory": new(Memory), "sqlite": tempSQLite(b)} {
			b.Run(fmt.Sprint(name, "/after-", steps), func(b *testing.B) {
				s := NewSession(store, NewTraceID())
				step := func() {
					must(s.Append(b.Context(), node(Thoughts, fmt.Sprint(s.Seq()+1), Edge{Kind: Sequence, To: fmt.Sprint(s.Seq())})))
				}
				for range steps {
					step()
				}
				for b.Loop() {
					step()
				}
			})
		}
	}
}

func TestReadSQLiteSeesWritesThatAwaitACheckpoint(t *testing.T) {
	path, copied := filepath.Join(t.TempDir(), "log.db"), filepath.Join(t.TempDir(), "log.db")
	writer, err := OpenSQLite(path)
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	_, err = writer.Append(t.Context(), "s", Add(Node{ID: "n"}))
	for _, suffix := range []string{"", "-wal"} { // as a kill leaves them
		data, failure := os.ReadFile(path + suffix)
		err = errors.Join(err, failure, os.WriteFile(copied+suffix, data, 0o400))
	}
	reader, failure := ReadSQLite(copied)
	if err = errors.Join(err, failure); err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	if records, err := reader.Read(t.Context(), "s", 0); err != nil || len(records) != 1 {
		t.Errorf("read %d records: %v", len(records), err)
	}
	if _, err := os.Stat(copied + "-shm"); err == nil {
		t.Error("it wrote in the folder")
	}
}
