#include "settle/database.h"
#include "sql_postgres/driver.h"

namespace settle {

Database Database::Borrow(pg_conn* handle) { return Database(sql::BorrowPostgres(handle)); }

}  // namespace settle
