export const cards = `
-- Search reads the cards themselves, since an index of words cannot find part of one, or Chinese, or "C++".
DROP TRIGGER card_bodies_leave_search;
DROP TABLE card_search;

-- The JavaScript SDK's spelling of a scheme was counted as "other".
UPDATE cards SET security_schemes = security_schemes_in(body) FROM card_bodies
  WHERE card_id = cards.id AND instr(security_schemes, '"other"');
`;
