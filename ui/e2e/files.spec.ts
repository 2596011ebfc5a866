import type { Page } from '@playwright/test'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { chatOn, drawPicture } from './chat.ts'
import { checkScreen, expect, laptop, script, test } from './harness/index.ts'

const numbered = (count: number, line: (number: number) => string) =>
  Array.from({ length: count }, (_, at) => `${line(at + 1)}\n`).join('')

function filesOn(page: Page) {
  const view = page.getByRole('region', { name: 'Files' })
  return {
    view,
    link: (name: string | RegExp) => view.getByRole('link', { name, exact: true }),
    line: (text: string) => view.getByText(text, { exact: true }),
    async act(name: string) {
      await view.getByRole('button', { name: 'File actions' }).click()
      await page.getByRole('menuitem', { name }).click()
    },
  }
}

test('a cited file opens at its line, is asked about and is edited', async ({ page, perch }) => {
  const [chat, files] = [chatOn(page), filesOn(page)]
  const dir = perch.project('flags', {
    'pkg/flag.go': numbered(600, (n) => `const limit${n} = ${n}`),
    'notes.txt': 'one\r\ntwo\r\n',
  })
  const session = await perch.session({ dir, prompt: script('Where?', { text: 'In `flag.go:486`; see notes.txt.' }) })
  await perch.open(page, session.path)

  await chat.replies.getByRole('link', { name: 'flag.go:486' }).click()
  await expect(files.view.locator('.marked')).toHaveText('const limit486 = 486')
  await expect(files.view.locator('.marked .keyword')).toBeInViewport()
  await files.view.locator('.cm-gutterElement').getByText('488', { exact: true }).click()
  await expect(chat.group('Selected lines')).toContainText('Lines 486-488')
  await checkScreen(page, 'files-code')
  await chat.button('Ask the agent').click()
  await expect(chat.message).toBeFocused()
  await expect(chat.message).toHaveValue(/^In pkg\/flag\.go:486-488\n```\nconst limit486.*488\n```\n$/s)

  const notes = join(dir, 'notes.txt')
  const editor = page.getByRole('textbox', { name: 'Text to edit' })
  await chat.replies.getByRole('link', { name: 'notes.txt' }).click()
  await expect(files.view).toContainText('CRLF')
  await files.act('Edit')
  await editor.pressSequentially('zero\n')
  await page.reload()
  await expect(editor).toContainText('zero')
  await checkScreen(page, 'files-edit')
  await chat.button('Save').click()
  await expect(editor).toBeHidden()
  expect(readFileSync(notes, 'utf8')).toMatch(/^(\w+\r\n){3}$/)

  await files.act('Edit')
  await editor.pressSequentially('mine')
  writeFileSync(notes, 'theirs')
  await chat.button('Save').click()
  await expect(files.view.getByRole('alert')).toContainText('nothing was saved')
  await expect(editor).toContainText('mine')
  expect(readFileSync(notes, 'utf8')).toBe('theirs')
})

test('files are browsed, found, read, uploaded and downloaded', async ({ page, fake }) => {
  const [chat, files] = [chatOn(page), filesOn(page)]
  const dir = fake.project('site', {
    '.gitignore': '*.log\n',
    'docs/guide.md': '# The guide\n\n![Chart](chart.png) [The page](../page.html#L2)\n',
    'docs/chart.png': await drawPicture(page, 200, 80),
    'page.html': '<!doctype html>\n<script>document.title = "ran"</script>\n',
    'server.log': numbered(100_000, (n) => `document request ${n}`),
  })
  await fake.open(page, (await fake.session({ dir })).path)
  await chat.button('Files').click()

  await chat.button('docs').click()
  await expect(files.link('guide.md')).toBeVisible()
  await checkScreen(page, 'files-tree')
  const chooser = page.waitForEvent('filechooser')
  await chat.button('Upload into docs').click()
  await (await chooser).setFiles({ name: 'guide.md', mimeType: 'text/plain', buffer: Buffer.from('\0new') })
  await files.link('guide-2.md').click()
  await expect(files.view).toContainText('This file is not text')
  const download = page.waitForEvent('download')
  await files.act('Download')
  expect(readFileSync(await (await download).path(), 'utf8')).toBe('\0new')

  await page.goBack()
  await files.link('server.log').click()
  await expect(files.line('document request 100000')).toBeInViewport()
  await chat.button('Start').click()
  await expect(files.line('document request 1')).toBeInViewport()

  await files.link('All files').click()
  await page.getByRole('searchbox').fill('dguide.md')
  await files.link(/^guide\.md/).click()
  await expect(page.getByRole('heading', { name: 'The guide' })).toBeVisible()
  await expect(chat.button('Enlarge Chart')).toBeVisible()
  await files.link('The page').click()
  await expect(files.view.locator('.marked')).toHaveText('<script>document.title = "ran"</script>')

  await page.setViewportSize(laptop.viewport)
  await files.link('All files').click()
  await chat.button('Text').click()
  await page.getByRole('searchbox').fill('document')
  await expect(chat.group('Results').getByRole('heading')).toHaveText(['page.html'])
  await expect(chat.message).toBeVisible()
  await checkScreen(page, 'files-search')
})
