import { chatOn, drawPicture } from './chat.ts'
import { checkScreen, expect, laptop, ok, test } from './harness/index.ts'

test('a first prompt takes commands, paths, a picture and dictation, in a field that grows', async ({
  page,
  perch,
}) => {
  const chat = chatOn(page)
  const prompt = page.getByRole('textbox', { name: 'Prompt' })
  const dir = perch.project('shop', { 'src/cart.ts': '' })
  const { id } = await perch.session({ dir, prompt: 'Hello', title: 'Round the totals' })
  await perch.until(id, ({ turn }) => turn?.outcome)
  await perch.open(page, '/app/new')
  await expect(page.getByRole('link', { name: /Round the totals/ })).toBeVisible()
  await expect(chat.button(/shop ~|folder/i)).toHaveCount(1)
  await checkScreen(page, 'first-prompt-empty')

  await prompt.pressSequentially('/comp')
  await expect(page.getByRole('option', { selected: true })).toContainText('/compact')
  await prompt.fill('')
  await prompt.pressSequentially('Match @cart')
  await page.getByRole('option', { name: 'src/cart.ts' }).tap()
  await expect(prompt).toHaveValue('Match @src/cart.ts ')
  await chat.button('Dictate').tap()
  await expect(page.getByRole('dialog')).toContainText('Set up voice')
  await chat.button('Close').tap()

  const { height } = (await prompt.boundingBox())!
  await prompt.fill('Match this picture' + '\nand more'.repeat(14))
  expect((await prompt.boundingBox())!.height).toBeGreaterThan(height)
  await expect(prompt).toHaveCSS('field-sizing', 'fixed')

  const buffer = await drawPicture(page, 200, 100)
  await page.locator('input[type=file]').setInputFiles({ name: 'mock.png', mimeType: 'image/png', buffer })
  await expect(page.getByRole('img', { name: 'mock.png' })).toBeVisible()
  await checkScreen(page, 'first-prompt')
  await page.reload()
  await expect(page.getByRole('img', { name: 'mock.png' })).toBeVisible()
  await page.setViewportSize({ width: 390, height: 370 })
  await expect(chat.button('Start')).toBeInViewport({ ratio: 1 })
  await checkScreen(page, 'first-prompt-keyboard')
  await chat.button('Start').tap()
  await expect(page.getByRole('heading', { level: 1 })).toContainText('Match this picture')
  await expect(chat.conversation.getByRole('img', { name: 'mock.png', exact: true })).toBeAttached()
})

test('a workspace can be cleared, and offline the launcher has folders and takes a file', async ({
  page,
  fake,
  wireTo,
}) => {
  const chat = chatOn(page)
  const wire = await wireTo(fake)
  const blog = fake.project('blog')
  await fake.session({ dir: blog })
  await fake.session({ dir: fake.project('shop'), workspace: 'Winter sale' })
  await page.route('**/folders/recent', (route) => route.abort())
  await fake.open(page, '/', wire.url)
  await page.getByRole('link', { name: 'New session in Winter sale' }).tap()
  await expect(chat.button('Dictate')).toBeVisible()
  await checkScreen(page, 'first-prompt-workspace')
  await chat.button('Not in workspace Winter sale').tap()
  await expect(page.getByRole('region', { name: 'Launcher' })).not.toContainText('Winter sale')

  wire.cut()
  await chat.button(/^Folder: shop/).tap()
  await chat.button(/^blog/).tap()
  await page.getByRole('textbox', { name: 'Prompt' }).fill('Publish this')
  await page.locator('input[type=file]').setInputFiles({ name: 'a.md', mimeType: '', buffer: Buffer.from('# A') })
  await chat.button('Start').tap()
  await expect(page.getByText('New session in blog · a.md')).toBeVisible()
  wire.mend()
  await page.getByRole('link', { name: /^(?!.*New session).*Publish this.*Claude Code/ }).tap()
  await expect(chat.conversation.getByRole('button', { name: /^a\.md/ })).toBeVisible()
  const { sessions } = await ok(fake.api.GET('/api/v1/sessions'))
  expect(sessions).toHaveLength(3)
  expect(sessions[0]).toMatchObject({ title: 'Publish this', spec: { dir: blog } })
  expect(sessions[0]!.workspace).toBeFalsy()
})

test.describe('on a laptop', () => {
  test.use(laptop)

  test('Enter takes a completion first, and then starts', async ({ page, fake }) => {
    await fake.session({ dir: fake.project('shop', { 'cart.ts': '' }), title: 'Round the totals' })
    await fake.open(page, '/app/new')
    await expect(chatOn(page).button(/^Folder: shop/)).toBeVisible()
    await page.keyboard.type('Read @car')
    await expect(page.getByRole('option', { name: 'cart.ts' })).toBeVisible()
    await checkScreen(page, 'first-prompt-laptop')
    await page.keyboard.press('Enter')
    await expect(page.getByRole('textbox', { name: 'Prompt' })).toHaveValue('Read @cart.ts ')
    await page.keyboard.press('Enter')
    await expect(page.getByRole('heading', { level: 1 })).toHaveText('Read @cart.ts')
  })
})
