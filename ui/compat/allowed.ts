/** What the build may use although one of the oldest browsers lacks it, each with what happens there. */
export const allowed: Record<string, string> = {
  'Notification.maxActions': 'It is read as 0, and notifications have no buttons.',
  '.createPolicy()': 'Svelte calls it only where there are trusted types.',
  'cursor: default': 'A touch screen has no cursor.',
  'cursor: pointer': 'A touch screen has no cursor.',
  'cursor: zoom-in': 'A touch screen has no cursor.',
  'cursor: zoom-out': 'A touch screen has no cursor.',
  resize: 'A field has no handle to drag.',
  'scrollbar-color': 'Scrollbars keep the look of the system.',
  'scrollbar-width': 'Scrollbars keep the look of the system.',
  'overflow-anchor': 'It only switches off the anchoring that such a browser does not do.',
  'justify-content: safe': 'The content sits at the start of its box, where all of it can still be scrolled to.',
}
