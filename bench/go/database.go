package main

import (
	"database/sql"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	_ "github.com/go-sql-driver/mysql"
	_ "github.com/lib/pq"
	_ "github.com/mattn/go-sqlite3"
)

const rowsInOneInsert = 1000

// A database is one connection, whose every commit is synced.
type database struct {
	*sql.DB
	scheme string
}

func openDatabase() database {
	address := must(url.Parse(*databaseURL))
	driver, source := "postgres", *databaseURL+"?sslmode=disable"
	switch address.Scheme {
	case "sqlite":
		driver = "sqlite3"
		source = address.Path + "?_journal=WAL&_sync=FULL&_timeout=30000&_txlock=immediate"
	case "mysql":
		driver = "mysql"
		source = fmt.Sprintf("%s@tcp(%s)%s", address.User, address.Host, address.Path)
	}
	db := must(sql.Open(driver, source))
	db.SetMaxOpenConns(1)
	return database{db, address.Scheme}
}

// prepare takes parameters as $1, $2 and so on, in that order.
func (db database) prepare(statement string) *sql.Stmt {
	if db.scheme == "mysql" {
		statement = regexp.MustCompile(`\$\d`).ReplaceAllString(statement, "?")
	}
	return must(db.Prepare(statement))
}

// fill inserts that many rows. `values` gives the SQL for one of them.
func (db database) fill(into string, rows int, values func(number int, body string) string) {
	inBatches(rows, rowsInOneInsert, func(first int, bodies []string) {
		tuples := make([]string, len(bodies))
		for i, body := range bodies {
			tuples[i] = values(first+i, body)
		}
		must(db.Exec("INSERT INTO " + into + " VALUES " + strings.Join(tuples, ",")))
	})
}
