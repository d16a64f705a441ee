/** `npm run soak` runs every test file that reads this, which then uses its full sizes. */
export const isSoak = 'BATON_SOAK_KILLS' in process.env;
