import type { ManifestOptions } from 'vite-plugin-pwa'

export const manifest: Partial<ManifestOptions> = {
  id: '/',
  name: 'perch',
  short_name: 'perch',
  description: 'Drive the coding agents on your machines.',
  start_url: '/',
  scope: '/',
  display: 'standalone',
  background_color: '#101012',
  theme_color: '#101012',
  icons: [
    { src: '/icons/192.png', sizes: '192x192', type: 'image/png' },
    { src: '/icons/512.png', sizes: '512x512', type: 'image/png' },
    { src: '/icons/maskable.png', sizes: '512x512', type: 'image/png', purpose: 'maskable' },
  ],
  shortcuts: [{ name: 'New session', url: '/app/new' }],
}
