-- +goose Up

-- Who may drive sessions from a chat service, and who has asked to.
CREATE TABLE channel_people (
  channel TEXT NOT NULL,
  id      TEXT NOT NULL, -- the service's own
  scope   TEXT NOT NULL, -- the epoch and the bot that the row holds for
  name    TEXT NOT NULL,
  code    TEXT,          -- null once approved
  at      INTEGER NOT NULL, -- Unix milliseconds: when they asked, or were approved
  PRIMARY KEY (channel, id),
  UNIQUE (channel, code)
) STRICT;

CREATE TABLE channel_chats (
  id      INTEGER PRIMARY KEY AUTOINCREMENT,
  channel TEXT NOT NULL,
  address TEXT NOT NULL, -- the service's own id for the chat
  person  TEXT NOT NULL, -- who opened it
  session TEXT NOT NULL DEFAULT '',
  since   INTEGER NOT NULL DEFAULT 0, -- the session's seq when it was bound
  ended   INTEGER NOT NULL DEFAULT 0, -- the chat has been told that the session ended
  UNIQUE (channel, address),
  FOREIGN KEY (channel, person) REFERENCES channel_people ON DELETE CASCADE
) STRICT;

-- What a chat has yet to be sent, in order.
CREATE TABLE telegram_outbox (
  id     INTEGER PRIMARY KEY AUTOINCREMENT,
  chat   INTEGER NOT NULL REFERENCES channel_chats ON DELETE CASCADE,
  detail INTEGER NOT NULL, -- it may leave only while detail is allowed
  letter BLOB NOT NULL     -- JSON
) STRICT;
CREATE INDEX telegram_outbox_by_chat ON telegram_outbox (chat, id);

-- The message that shows an open ask.
CREATE TABLE telegram_cards (
  chat    INTEGER NOT NULL REFERENCES channel_chats ON DELETE CASCADE,
  session TEXT NOT NULL,
  ask     TEXT NOT NULL,
  message INTEGER NOT NULL DEFAULT 0, -- 0 until it is sent
  heading TEXT NOT NULL DEFAULT '',
  form    BLOB, -- JSON: the answers so far
  PRIMARY KEY (session, ask, chat)
) STRICT;

CREATE TABLE telegram_chats (
  chat       INTEGER PRIMARY KEY REFERENCES channel_chats ON DELETE CASCADE,
  preview    INTEGER NOT NULL, -- the message that stands in for a draft, or 0
  hold_until INTEGER NOT NULL  -- Unix milliseconds, from retry_after
) STRICT;

-- Updates that were acted on, for as long as Telegram may repeat them.
CREATE TABLE telegram_updates (
  id TEXT PRIMARY KEY,
  at INTEGER NOT NULL
) STRICT;
