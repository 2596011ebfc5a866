/** The oldest browsers that the app supports. docs/reference/app.md states them, and `npm run compat` checks them. */
export const oldest = { ios: '16.4', chrome: '111' }

/** Makes the build rewrite newer syntax, in scripts and in styles. */
export const target = [`ios${oldest.ios}`, `safari${oldest.ios}`, `chrome${oldest.chrome}`]
