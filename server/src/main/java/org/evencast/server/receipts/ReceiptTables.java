package org.evencast.server.receipts;

import java.util.List;

/** The tables of receipts, in the dialect that SQLite and PostgreSQL share. */
public final class ReceiptTables {
  public static final List<String> NAMES =
      List.of("accounts", "receipt_pages", "receipt_days", "receipt_streams", "sent_days");

  public static final String TABLES =
      """
    -- One ledger's journal on one channel. `tail` is its last page, which has the number `page`.
    CREATE TABLE accounts (
      id BIGINT PRIMARY KEY, channel BIGINT NOT NULL, station BIGINT NOT NULL, name TEXT NOT NULL,
      alias TEXT NOT NULL, first_file BIGINT NOT NULL, heard_ms BIGINT NOT NULL,
      journal_end BIGINT NOT NULL, page BIGINT NOT NULL, tail BYTEA NOT NULL);
    -- The pages before it. A page tells only of files below `next_file`.
    CREATE TABLE receipt_pages (
      account BIGINT NOT NULL, page BIGINT NOT NULL, channel BIGINT NOT NULL,
      next_file BIGINT NOT NULL, entries BYTEA NOT NULL, PRIMARY KEY (account, page));
    CREATE INDEX receipt_pages_by_age ON receipt_pages (channel, next_file);
    CREATE TABLE receipt_days (
      account BIGINT NOT NULL, day BIGINT NOT NULL, totals BYTEA NOT NULL, PRIMARY KEY (account, day));
    -- The files that an account's days count.
    CREATE TABLE receipt_streams (
      account BIGINT NOT NULL, epoch BIGINT NOT NULL, first_file BIGINT NOT NULL,
      next_file BIGINT NOT NULL, PRIMARY KEY (account, epoch));
    -- The files from here to the next row were numbered in this stream, and on this day.
    CREATE TABLE sent_days (
      channel BIGINT NOT NULL, first_file BIGINT NOT NULL, epoch BIGINT NOT NULL, day BIGINT NOT NULL,
      PRIMARY KEY (channel, first_file));
    """;

  private ReceiptTables() {}
}
