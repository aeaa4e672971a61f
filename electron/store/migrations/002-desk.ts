export const desk = `
CREATE TABLE cases (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  uid TEXT NOT NULL UNIQUE,
  kind TEXT NOT NULL,
  state TEXT NOT NULL,
  domains TEXT NOT NULL,
  sender TEXT,
  subject TEXT NOT NULL,
  message TEXT NOT NULL,
  received_on TEXT NOT NULL,
  due_on TEXT NOT NULL,
  history TEXT NOT NULL
) STRICT;

-- What a restore must not bring back. The name is held only as a salted hash.
CREATE TABLE removals (
  id INTEGER PRIMARY KEY,
  uid TEXT NOT NULL UNIQUE,
  name_hash TEXT NOT NULL,
  scope TEXT NOT NULL,
  at TEXT NOT NULL
) STRICT;
`;
