<!-- @component The top of Home and of the side pane: the name, the ways to other screens, and the machine filter. -->
<script lang="ts">
  import { destinations } from '$lib/features/registry'
  import Slot from '$lib/features/Slot.svelte'
  import { machines } from '$lib/machine/machines.svelte'
  import { router } from '$lib/router.svelte'
  import IconButton from '$lib/ui/IconButton.svelte'
  import Logo from '$lib/ui/Logo.svelte'
  import Menu from '$lib/ui/Menu.svelte'
  import Segmented from '$lib/ui/Segmented.svelte'
  import { overview } from './overview.svelte'

  const items = destinations('menu').map(({ label, icon, href }) => ({ label, icon, onselect: () => router.go(href) }))
  const options = $derived([
    { value: '', label: 'All' },
    ...machines.all.map(({ key, name, offline }) => ({ value: key, label: offline ? `${name} (offline)` : name })),
  ])
</script>

<header>
  <a href="/" aria-label="perch: Home">
    <Logo />
    <b>perch</b>
    {#if !machines.several}<small class="truncate">{machines.self.info.value?.name}</small>{/if}
  </a>
  {#if overview.loaded}<Slot name="homeBar" props={{}} />{/if}
  {#each destinations('bar') as { label, icon, href } (href)}<IconButton {label} {icon} {href} />{/each}
  <Menu label="More" {items} />
</header>
{#if machines.several}
  <div>
    <Segmented
      label="Show the sessions of"
      {options}
      value={overview.only?.key ?? ''}
      onchange={(key) => (overview.filter.value = key)}
    />
  </div>
{/if}

<style>
  header {
    display: flex;
    flex: none;
    align-items: center;
    height: 56px;
    padding: 0 var(--s2) 0 var(--s4);
  }
  a {
    display: flex;
    flex: 1;
    align-items: center;
    gap: 6px;
    min-width: 0;
    min-height: var(--tap);
    text-decoration: none;
  }
  b {
    font-size: 1.25rem;
    font-weight: 700;
    letter-spacing: -0.03em;
  }
  small {
    margin: 4px 0 0 2px;
    color: var(--text-3);
    font-size: 0.8125rem;
  }
  div {
    padding: 0 var(--s3) var(--s2);
  }
</style>
