#pragma once

#include <string>
#include <string_view>

#include "http/call.h"

// A listing is a JSON array of up to `limit` entries, from after the one named by `after`. Only the
// end of the list gives an empty one.
namespace settle::http {

size_t ReadLimit(Fields& fields);

// For a listing by number: the first that is wanted.
uint64_t ReadFirstNumber(Fields& fields);

// If there may be `more`, a Link header leads to them, by the last entry's member `cursor`.
void ReplyWithPage(const Responder& responder, json::array entries, std::string_view cursor,
                   size_t limit, bool more);

// Replies with the first page of a table that is not empty: rows that have just been erased count
// towards a scan's limit. list(from, limit, done) gives `rows`, which are pairs, and `next`.
template <typename Id, typename List, typename Show>
void ReplyWithRows(const Responder& responder, Id from, size_t limit, List list, Show show) {
  list(from, limit, [=](const auto& listing) {
    if (!listing) return responder.Refuse(listing.error());
    if (listing->rows.empty() && listing->next) {
      return ReplyWithRows(responder, *listing->next, limit, list, show);
    }
    json::array entries;
    for (const auto& [id, row] : listing->rows) entries.push_back(show(id, row));
    ReplyWithPage(responder, std::move(entries), "id", limit, listing->next.has_value());
  });
}

}  // namespace settle::http
